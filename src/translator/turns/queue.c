#include "translator/turns/queue.h"

#include "translator/turns/clock.h"
#include "translator/turns/timers.h"

/* Those who await the outside look this often while others run. */
#define LOOK_INTERVAL (10 * MILLISECOND)
/* While nobody runs, they look ever less often. */
#define FIRST_IDLE_GAP (20 * MICROSECOND)
#define LAST_IDLE_GAP (10 * MILLISECOND)

void queue_tell(enum news news)
{
    turn_table->news |= news;
    turn_table->idle_gap = turn_table->next_idle_look = 0;
}

void queue_tell_of_pipe(uint64_t inode)
{
    FOR_SLOTS (each)
        if (each->pipe == inode)
            each->awaits |= NEWS_PIPES;
    queue_tell(NEWS_PIPES);
}

/* Returns the thread that will fire the timer: one that can run, or else the first that waits. */
static struct slot *owner_of(const struct timer *timer)
{
    struct slot *owner = NULL;

    FOR_SLOTS (each) {
        if (each->process != timer->process || !slot_is_in_order(each))
            continue;
        if (each->state == SLOT_READY)
            return each;
        owner = owner ? owner : each;
    }
    return owner;
}

static bool should_look(const struct slot *slot, uint32_t news)
{
    return slot->awaits & news || (news & NEWS_OUTSIDE && slot->has_signal);
}

/* While the clock runs, the kernel's timer has to be put off now and then. */
static bool needs_owner(const struct timer *timer, uint64_t now, uint32_t news)
{
    return timer->deadline <= now || (news & NEWS_OUTSIDE && !turn_table->is_idle &&
                                      timer->deadline != NEVER && timer->kind != TIMER_DESCRIPTOR);
}

void queue_update(const struct thread *holder)
{
    uint64_t now = clock_now();
    uint32_t news = turn_table->news;
    bool is_any_due = false, is_outside_due = false;

    turn_table->news = 0;
    if (now >= turn_table->next_look) {
        turn_table->next_look = now + LOOK_INTERVAL;
        news |= NEWS_OUTSIDE;
    }
    FOR_SLOTS (each) {
        if (each->state == SLOT_RETURNING)
            __sync_bool_compare_and_swap(&each->state, SLOT_RETURNING, SLOT_READY);
        if (each->state != SLOT_WAITING || (each->deadline > now && !should_look(each, news)))
            continue;
        is_any_due |= each->deadline <= now;
        is_outside_due |= each->deadline <= now && each->awaits & NEWS_OUTSIDE;
        slot_make_ready(each);
    }
    FOR_TIMERS(each)
    {
        struct slot *owner = each->process && needs_owner(each, now, news) ? owner_of(each) : NULL;

        if (owner)
            slot_make_ready(owner);
    }
    if (is_outside_due)
        clock_pace(holder);
    else if (is_any_due)
        clock_pace_later(holder);
}

struct slot *queue_first(const struct thread *holder)
{
    struct slot *first = NULL;

    queue_update(holder);
    FOR_SLOTS (each)
        if (each->state == SLOT_READY && (!first || each->place < first->place))
            first = each;
    return first;
}

uint64_t queue_first_deadline(struct slot **sleeper)
{
    uint64_t first = NEVER;

    FOR_SLOTS (each) {
        if (slot_is_in_order(each) && each->deadline < first) {
            first = each->deadline;
            *sleeper = each;
        }
    }
    FOR_TIMERS(each)
    {
        struct slot *owner = each->process && each->deadline < first ? owner_of(each) : NULL;

        if (owner) {
            first = each->deadline;
            *sleeper = owner;
        }
    }
    return first;
}

/* Returns how long it is until they look next, or 0 if they have been queued to look now. */
static uint64_t look_outside(uint64_t real)
{
    bool is_awaited = false;

    FOR_SLOTS (each) {
        if (each->state != SLOT_WAITING)
            continue;
        if (each->has_signal) {
            slot_make_ready(each);
            return 0;
        }
        is_awaited |= each->awaits & NEWS_OUTSIDE;
    }
    if (!is_awaited)
        return NEVER;
    if (real < turn_table->next_idle_look)
        return turn_table->next_idle_look - real;

    uint64_t gap = turn_table->idle_gap;

    /* They have only just looked when the first gap begins. */
    turn_table->news |= gap ? NEWS_OUTSIDE : 0;
    turn_table->idle_gap = MIN(MAX(gap + gap / 4, FIRST_IDLE_GAP), LAST_IDLE_GAP);
    turn_table->next_idle_look = real + turn_table->idle_gap;
    return 0;
}

uint64_t queue_idle(const struct thread *holder)
{
    struct slot *sleeper = NULL;
    uint64_t deadline = queue_first_deadline(&sleeper);

    clock_pace(holder);
    turn_table->is_idle = true;

    uint64_t time = clock_by_real_time();
    uint64_t to_look = look_outside(time + (uint64_t)turn_table->lag);

    if (!sleeper || time < deadline || !to_look)
        return MIN(to_look, deadline - MIN(time, deadline));
    sleeper->waited += time_until(deadline);
    clock_advance_to(deadline);
    turn_table->is_idle = false;
    return 0;
}

void queue_end_idle(void)
{
    struct slot *sleeper;

    if (!turn_table->is_idle)
        return;
    turn_table->is_idle = false;
    clock_advance_to(MIN(clock_by_real_time(), queue_first_deadline(&sleeper)));
    clock_catch_up_date();
    journal_note(SIM_WAITED_OUTSIDE);
}
