#include "translator/tools/requests.h"

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/tools/counts.h"

/* Made once the program has asked for counts, and kept, since a set can include later threads. */
struct lineage {
    struct lineage *older, *parent;
    uint64_t birth;
    const struct thread *thread;     /* while it runs */
    uint64_t counts[SIM_QUANTITIES]; /* once it has ended */
};

static struct lineage *youngest;
static uint64_t of_ended_threads[SIM_QUANTITIES];

static uint64_t moment_now(void)
{
    return youngest ? youngest->birth + 1 : 1;
}

static struct lineage *add_lineage(const struct thread *thread, struct lineage *parent)
{
    struct lineage *lineage = memory_keep(sizeof(*lineage));

    *lineage = (struct lineage){youngest, parent, moment_now(), .thread = thread};
    return youngest = lineage;
}

void requests_thread_begins(struct thread *child, const struct thread *parent)
{
    if (parent->lineage)
        child->lineage = add_lineage(child, parent->lineage);
}

static void add_counts(uint64_t *sum, const uint64_t *counts)
{
    for (unsigned i = 0; i < SIM_QUANTITIES; i++)
        sum[i] += __atomic_load_n(&counts[i], __ATOMIC_RELAXED);
}

void requests_thread_ends(struct thread *thread)
{
    if (!thread->is_vfork_child)
        add_counts(of_ended_threads, thread->counts);
    if (!thread->lineage)
        return;
    memcpy(thread->lineage->counts, thread->counts, sizeof(thread->counts));
    thread->lineage->thread = NULL;
}

static void add_descendants(const struct thread *t, uint64_t moment, uint64_t *sum)
{
    for (const struct lineage *each = youngest; each && each->birth >= moment; each = each->older) {
        const struct lineage *ancestor = each;

        while (ancestor && ancestor->birth >= moment)
            ancestor = ancestor->parent;
        if (ancestor && ancestor == t->lineage)
            add_counts(sum, each->thread ? each->thread->counts : each->counts);
    }
}

static void add_others(const struct thread *t, uint64_t moment, uint64_t *sum)
{
    lock(&engine_lock);
    if (moment == SIM_ALL_THREADS) {
        add_counts(sum, of_ended_threads);
        FOR_THREADS (each)
            if (each != t && each->process == t->process)
                add_counts(sum, each->counts);
    } else {
        add_descendants(t, moment, sum);
    }
    unlock(&engine_lock);
}

static uint64_t watch(struct thread *t, uint64_t quantities)
{
    lock(&engine_lock);
    count_keep_totals(quantities & (SIM_BIT(SIM_QUANTITIES) - 1));
    if (!t->lineage)
        t->lineage = add_lineage(t, NULL);

    uint64_t moment = moment_now();
    unlock(&engine_lock);
    return moment;
}

void requests_answer(struct thread *t)
{
    uint64_t words[3], counts[SIM_QUANTITIES];

    if (!user_read(words, t->regs[RAX], sizeof(words)))
        return;

    uint32_t request = (uint32_t)words[0];
    size_t room = words[0] >> 32 ? words[0] >> 32 : SIM_FIRST_QUANTITIES;

    if (request == SIM_WATCH)
        t->regs[RDX] = watch(t, words[1]);
    if (request != SIM_READ)
        return;
    memcpy(counts, t->counts, sizeof(counts));
    if (words[2])
        add_others(t, words[2], counts);
    if (user_write(words[1], counts, MIN(room, SIM_QUANTITIES) * sizeof(*counts)))
        t->regs[RDX] = 1;
}
