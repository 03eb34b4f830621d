#include "translator/tools/cycles/contention.h"

#include "core_table.h"

/*
 * After so many accesses that no other thread has disturbed, the fight is over. A line that others
 * only read is followed just to count its writes, for which fewer do.
 */
enum { LONGEST_STRETCH = 1 << 20, LONGEST_WRITING_STRETCH = 1 << 16 };

/* How often a line's last writer has written it. A race between threads only spoils a count. */
static struct writer {
    uint64_t line;
    /*
     * A lock in the line, or 0. Only its own writes count then, as those beside it may be made
     * while the other thread sleeps.
     */
    uint64_t futex;
    uint32_t writes;
} writers[CONTESTED_LINES];

static bool is_going_on(const struct contention *contention, const struct contest *contest)
{
    return contest->accesses_left && contest->calls == contention->calls;
}

static void begin_stretch(struct contention *contention, uint64_t line, bool is_stale, uint64_t now)
{
    struct contest *contest = &contention->contests[contest_slot(line)];
    const struct writer *writer = &writers[contest_slot(line)];
    bool has_raced = contest->line == line && contest->calls == contention->calls;

    /* A line that has merely been handed over must not displace one that is fought for. */
    if (contest->line != line && is_going_on(contention, contest) &&
        now < contest->next_loss + TICKS_MEMORY_LATENCY)
        return;
    *contest = (struct contest){line, now, .calls = contention->calls};
    if (!has_raced)
        return;
    contest->losses_left = is_stale && writer->line == line ? writer->writes : 0;
    contest->accesses_left = is_stale ? LONGEST_STRETCH : LONGEST_WRITING_STRETCH;
}

enum contest_state contention_access(struct contention *contention, uint64_t address,
                                     enum access access, struct line_change change, uint64_t now)
{
    uint64_t line = address / LINE_SIZE;
    struct contest *contest = &contention->contests[contest_slot(line)];
    struct writer *writer = &writers[contest_slot(line)];

    /* A write that follows the load which found the line stale is part of that stretch. */
    if (change.is_stale || (change.takes_over && !(contest->line == line && contest->is_unwritten)))
        begin_stretch(contention, line, change.is_stale, now);
    if (contest->line != line)
        return NOT_CONTESTED;
    if (change.is_stale || change.takes_over)
        contest->is_unwritten = !change.takes_over;
    if (change.takes_over && (writer->line == line || is_going_on(contention, contest)))
        *writer = (struct writer){line, writer->line == line ? writer->futex : 0};
    if (!is_going_on(contention, contest))
        return NOT_CONTESTED;

    bool is_loading = now < contest->load_ends;

    contest->accesses_left--;
    writer->writes += access_writes(access) && writer->line == line &&
                      (!writer->futex || writer->futex == address);
    if (access == ACCESS_LOAD || access == ACCESS_UPDATE)
        contest->load_ends = now + TICKS_WINDOW;
    if (!contest->losses_left || now < contest->next_loss)
        return CONTESTED;
    contention->has_lost = true;
    contest->losses_left--;
    contest->next_loss = now + TICKS_SHARING_LATENCY + TICKS_SHARING_HOLD;
    /* To keep memory ordered, a core discards all that it did after a load from a lost line. */
    if (is_loading)
        contention->resumes_at = now + TICKS_SHARING_LATENCY;
    return LOST;
}

/*
 * A wait for a lock, or the wake that ends it, is part of the fight for the lock's own line. A
 * thread waits where a stretch has ended with the lock held. Really it would have had the lock
 * a moment later, and have gone on to use it as often as the other thread.
 */
void contention_call(struct contention *contention, uint64_t futex, bool waits)
{
    uint64_t line = futex / LINE_SIZE;
    struct contest *contest = &contention->contests[contest_slot(line)];
    struct writer *writer = &writers[contest_slot(line)];

    if (futex && contest->line == line && contest->calls == contention->calls) {
        if (writer->line != line || writer->futex != futex) {
            *writer = (struct writer){line, futex};
            contest->losses_left = 0;
        }
        writer->writes += waits ? contest->losses_left : 0;
        contest->calls++;
    }
    contention->calls++;
}
