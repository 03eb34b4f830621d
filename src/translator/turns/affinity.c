#include "translator/turns/affinity.h"

void affinity_pin(struct thread *t)
{
    struct real_affinity *own = &t->turn.affinity;
    uint64_t only[ARRAY_SIZE(own->allowed)] = {0};
    uint32_t cpu;

    if (own->is_pinned || turn_table->forbids_affinity || SYSCALL(getcpu, &cpu, 0, 0) < 0 ||
        SYSCALL(sched_getaffinity, 0, sizeof(own->allowed), own->allowed) < 0)
        return;
    /* If it is no longer where it woke, the kernel has found it a better CPU. */
    if (!turn_table->cpu || (own->last_cpu && own->last_cpu != cpu + 1))
        turn_table->cpu = cpu + 1;
    cpu = (turn_table->cpu - 1) % MAX_REAL_CPUS;
    only[cpu / 64] = own->allowed[cpu / 64] & UINT64_C(1) << cpu % 64;
    own->is_pinned = SYSCALL(sched_setaffinity, 0, sizeof(only), only) == 0;
    own->last_cpu = own->is_pinned ? cpu + 1 : 0;
}

void affinity_restore(struct thread *t)
{
    struct real_affinity *own = &t->turn.affinity;

    if (own->is_pinned && !turn_table->forbids_affinity)
        SYSCALL(sched_setaffinity, 0, sizeof(own->allowed), own->allowed);
    own->is_pinned = false;
}
