#include "translator/turns/table.h"

#include <linux/futex.h>
#include <sys/mman.h>

#include "translator/base/layout.h"

struct turn_table *turn_table;
uint32_t slot_capacity;

void table_map(int fd)
{
    uint64_t size = settings.turns.room;

    if (size < sizeof(*turn_table) + 2 * sizeof(struct slot))
        return;

    long address = SYSCALL(mmap, TURNS_BASE, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                           journal_header()->size);
    if (is_error(address))
        return;
    turn_table = pointer((uint64_t)address);
    slot_capacity = (uint32_t)((size - sizeof(*turn_table)) / sizeof(struct slot));
}

uint32_t slot_create(void)
{
    for (uint32_t index = 1; index < slot_capacity; index++) {
        struct slot *slot = &turn_table->slots[index];

        if (slot->state || !__sync_bool_compare_and_swap(&slot->state, SLOT_FREE, SLOT_AWAY))
            continue;
        *slot = (struct slot){SLOT_READY, .place = ++turn_table->tickets, .deadline = NEVER};
        turn_table->slot_count = MAX(turn_table->slot_count, index + 1);
        return index;
    }
    return 0;
}

void slot_make_ready(struct slot *slot)
{
    if (slot->state == SLOT_WAITING &&
        __sync_bool_compare_and_swap(&slot->state, SLOT_WAITING, SLOT_READY))
        slot->place = ++turn_table->tickets;
}

void slot_ring(struct slot *slot)
{
    __atomic_add_fetch(&slot->bell, 1, __ATOMIC_SEQ_CST);
    SYSCALL(futex, &slot->bell, FUTEX_WAKE, 1);
}

void slots_expect_signal(int pid, int tid)
{
    FOR_SLOTS (each) {
        if (!slot_is_in_order(each) || (pid && each->pid != pid) || (tid && each->tid != tid))
            continue;
        each->expects_signal = true;
        slot_make_ready(each);
    }
}

void slots_send_away(uint32_t process)
{
    FOR_SLOTS (each) {
        if ((!slot_is_in_order(each) && each->state != SLOT_RETURNING) || each->process != process)
            continue;
        /* It will miss any wake while it is away. A futex may always wake a thread in vain. */
        each->is_woken = true;
        __atomic_store_n(&each->state, SLOT_AWAY, __ATOMIC_SEQ_CST);
        slot_ring(each);
    }
}
