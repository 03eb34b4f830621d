#include "translator/linux/futex_calls.h"

#include <linux/futex.h>
#include <time.h>

#include "translator/base/user.h"
#include "translator/cache/mappings.h"
#include "translator/linux/clock_calls.h"
#include "translator/linux/ordered_wait.h"
#include "translator/turns/clock.h"
#include "translator/turns/queue.h"

enum { LOCK_PI_BY_ANY_CLOCK = 13 }; /* FUTEX_LOCK_PI2, of Linux 5.14 */

static bool is_in_shared_memory(const struct system_call *call, uint64_t address)
{
    if (call->arguments[1] & FUTEX_PRIVATE_FLAG)
        return false;
    lock(&engine_lock);

    const struct mapping *mapping = mapping_at(address);
    bool is_shared = mapping && mapping->is_shared;

    unlock(&engine_lock);
    return is_shared;
}

/* Returns the thread that has waited longest at `address`. */
static struct slot *first_waiter(const struct thread *t, uint64_t address, uint32_t bits)
{
    struct slot *first = NULL;

    FOR_SLOTS (each)
        if (each->futex == address && each->memory == t->process->turns.memory &&
            slot_is_in_order(each) && !each->is_woken && each->futex_bits & bits &&
            (!first || each->arrival < first->arrival))
            first = each;
    return first;
}

static void wake(struct thread *waker, struct slot *slot)
{
    waker->turn.futex.gives_way |= slot->favours > 0;
    slot->favours -= slot->favours > 0;
    slot->woken_at = clock_now();
    slot->is_woken = true;
    slot_make_ready(slot);
}

/*
 * Another mapping of the same memory is known only by the place in its page. A futex may wake a
 * thread in vain, so all who wait at such a place are woken.
 */
static long wake_other_mappings(struct thread *t, uint64_t address)
{
    long count = 0;

    FOR_SLOTS (each) {
        if (!slot_is_in_order(each) || !each->futex || !each->is_futex_shared || each->is_woken ||
            each->futex % PAGE != address % PAGE ||
            (each->futex == address && each->memory == t->process->turns.memory))
            continue;
        wake(t, each);
        count++;
    }
    turn_table->news |= NEWS_SHARED;
    return count;
}

/* Returns how many it has woken. */
static long wake_up_to(const struct system_call *call, uint64_t address, long most, uint32_t bits)
{
    long count = 0;

    for (struct slot *slot; count < most && (slot = first_waiter(call->thread, address, bits));
         count++)
        wake(call->thread, slot);
    if (count < most && is_in_shared_memory(call, address))
        count += wake_other_mappings(call->thread, address);
    return MIN(count, most);
}

static long requeue(const struct system_call *call, long most)
{
    const uint64_t *a = call->arguments;
    uint64_t last = turn_table->tickets;
    long count = 0;

    for (struct slot *slot;
         count < most && (slot = first_waiter(call->thread, a[0], ~0U)) && slot->arrival <= last;
         count++) {
        slot->futex = a[4];
        slot->arrival = ++turn_table->tickets;
        slot->is_futex_shared = is_in_shared_memory(call, a[4]);
    }
    return count;
}

/* The kernel checks the arguments, does any arithmetic, and wakes those that wait in it. */
static long wake_call(const struct system_call *call, unsigned operation)
{
    const uint64_t *a = call->arguments;
    long most = (int)a[2], second = (int)a[3], result = call_as_it_is(call);

    if (result < 0 || !takes_turns(call->thread))
        return result;
    if (operation == FUTEX_REQUEUE || operation == FUTEX_CMP_REQUEUE) {
        result += wake_up_to(call, a[0], most, ~0U);
        return result + requeue(call, second);
    }
    result += wake_up_to(call, a[0], MAX(most, 1) - result,
                         operation == FUTEX_WAKE_BITSET ? (uint32_t)a[5] : ~0U);
    /* The old value of the second word is gone, so its waiters may be woken in vain. */
    if (operation == FUTEX_WAKE_OP)
        result += wake_up_to(call, a[4], MAX(second, 1), ~0U);
    return result;
}

/* The kernel and processes outside the tree wake in ways that only the word itself shows. */
static long look_at_word(const struct system_call *call, void *state)
{
    const struct slot *slot = slot_of(call->thread);
    bool *has_begun = state;
    uint32_t value;

    if (slot->is_woken)
        return 0;
    if (*has_begun && (call->arguments[1] & FUTEX_PRIVATE_FLAG || slot->futex != *call->arguments))
        return NOT_YET;
    if (!user_read(&value, call->arguments[0], sizeof(value)))
        return -EFAULT;
    if (value != (uint32_t)call->arguments[2])
        return *has_begun ? 0 : -EAGAIN;
    *has_begun = true;
    return NOT_YET;
}

/*
 * A thread that takes a lock again soon after it has freed it nearly always holds it when its turn
 * ends, and so would starve one that waits for it. That one therefore gets to run at once after its
 * next few wakes. One is too few, as a condition variable also has a mutex.
 */
static void notice_starving(struct thread *t)
{
    enum { LITTLE_WORK = 10000, PATIENCE = 8, FAVOURS = 4 };

    if (t->turn.total - t->turn.futex.total > LITTLE_WORK) {
        t->turn.futex.vain_wakes = slot_of(t)->favours = 0;
    } else if (t->turn.futex.was_late && ++t->turn.futex.vain_wakes % PATIENCE == 0) {
        slot_of(t)->favours = FAVOURS;
    }
    t->turn.futex.was_late = false;
}

static void note_end_of_wait(struct thread *t, const struct slot *slot)
{
    t->turn.futex.total = t->turn.total;
    t->turn.futex.was_late =
        slot->is_woken && (slot->was_outrun || clock_now() - slot->woken_at > 20 * MICROSECOND);
}

static long wait_call(const struct system_call *call, uint32_t bits, int clock)
{
    const uint64_t *a = call->arguments;
    struct slot *slot = slot_of(call->thread);
    bool has_begun = false, is_shared = is_in_shared_memory(call, a[0]);
    uint64_t time = 0;

    if (!a[0] || a[0] % sizeof(uint32_t) || !bits || (a[3] && !duration_read(a[3], 1, &time)))
        return call_as_it_is(call);
    if (!takes_turns(call->thread) || (is_shared && ordered_is_alone(call->thread)))
        return call_away_until(call, 3, clock);

    struct ordered_wait wait = {look_at_word, &has_begun, a[3] ? deadline_of(clock, time) : NEVER,
                                .can_restart = !a[3]};
    if (!(a[1] & FUTEX_PRIVATE_FLAG))
        wait.awaits = NEWS_PROCESSES | (is_shared ? NEWS_SHARED | NEWS_OUTSIDE : 0);
    /* The kernel clears the id of a thread that was killed, or has run another program natively. */
    if (!(a[1] & FUTEX_PRIVATE_FLAG) && turn_table->has_lost_turn)
        wait.awaits |= NEWS_OUTSIDE;
    slot->futex = a[0];
    slot->futex_bits = bits;
    slot->arrival = ++turn_table->tickets;
    slot->is_futex_shared = is_shared;
    slot->is_woken = slot->was_outrun = false;
    notice_starving(call->thread);

    long result = ordered_wait(call, &wait);

    note_end_of_wait(call->thread, slot);
    return result == TIME_IS_UP ? -ETIMEDOUT : result;
}

static long give_way_after(struct thread *t, long result)
{
    if (t->turn.futex.gives_way && takes_turns(t))
        turns_yield(t);
    t->turn.futex.gives_way = false;
    return result;
}

long futex_call(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    unsigned operation = (unsigned)a[1] & (unsigned)FUTEX_CMD_MASK;
    int clock = a[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;

    switch (operation) {
    case FUTEX_WAIT:
        return clock == CLOCK_REALTIME ? call_as_it_is(call) : wait_call(call, ~0U, NO_CLOCK);
    case FUTEX_WAIT_BITSET:
        return wait_call(call, (uint32_t)a[5], clock);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_WAKE_OP:
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
        return give_way_after(call->thread, wake_call(call, operation));
    case FUTEX_LOCK_PI:
        return call_away_until(call, 3, CLOCK_REALTIME);
    case LOCK_PI_BY_ANY_CLOCK:
    case FUTEX_WAIT_REQUEUE_PI:
        return call_away_until(call, 3, clock);
    default:
        return call_as_it_is(call);
    }
}

long futex_call_newer(const struct system_call *call)
{
    const uint64_t *a = call->arguments;

    if (call->number == CALL_FUTEX_WAITV)
        return call_away_until(call, 3, (int)a[4]);
    if (call->number == CALL_FUTEX_WAIT)
        return call_away_until(call, 4, (int)a[5]);

    long result = call_as_it_is(call);
    if (takes_turns(call->thread))
        FOR_SLOTS (each)
            if (each->futex && slot_is_in_order(each))
                wake(call->thread, each);
    return give_way_after(call->thread, result);
}
