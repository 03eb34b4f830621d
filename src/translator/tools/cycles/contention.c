#include "translator/tools/cycles/contention.h"

#include "core_table.h"

/* After so many accesses that no other thread has disturbed, the fight is over. */
enum { LONGEST_STRETCH = 1 << 20 };

/* How often a line's last holder has written it. A race between threads only spoils a count. */
static struct holder {
    uint64_t line;
    uint32_t writes;
} holders[CONTESTED_LINES];

enum contest_state contention_access(struct contention *contention, uint64_t line, bool is_write,
                                     bool is_stale, uint64_t now)
{
    size_t slot = contest_slot(line);
    struct contest *contest = &contention->contests[slot];
    struct holder *holder = &holders[slot];

    if (is_stale) {
        bool has_raced = contest->line == line && contest->calls == contention->calls;
        bool is_busy = contest->accesses_left && contest->calls == contention->calls &&
                       now < contest->next_loss + TICKS_MEMORY_LATENCY;

        /* A line that has merely been handed over must not displace one that is fought for. */
        if (contest->line != line && is_busy)
            return NOT_CONTESTED;
        *contest = (struct contest){line, now, contention->calls,
                                    has_raced && holder->line == line ? holder->writes : 0,
                                    has_raced ? LONGEST_STRETCH : 0};
        if (has_raced)
            *holder = (struct holder){line};
    }
    if (contest->line != line || !contest->accesses_left || contest->calls != contention->calls)
        return NOT_CONTESTED;
    contest->accesses_left--;
    holder->writes += is_write && holder->line == line;
    if (!contest->losses_left || now < contest->next_loss)
        return CONTESTED;
    contest->losses_left--;
    contest->next_loss = now + TICKS_SHARING_LATENCY + TICKS_SHARING_HOLD;
    return LOST;
}
