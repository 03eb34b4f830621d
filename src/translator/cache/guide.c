#include "translator/cache/guide.h"

#include "translator/base/memory.h"

/* A hot trace ends where another begins, once it is this long or this unlikely to get further. */
enum { ENOUGH_STEPS = 64, LEAST_CHANCE = CERTAIN / 3 };

static struct table wrong_guesses; /* by the branch's address */

int64_t guide_count_runs(const struct thread *thread, const struct trace *trace, run_counts ends)
{
    int64_t runs = 0;

    for (unsigned i = 0; i <= trace->step_count; i++)
        ends[i] = 0;
    for (uint32_t i = trace->counters; i; i = cache.counters[i].next) {
        unsigned step = cache.counters[i].step;

        ends[step] += (int64_t)thread->counters[i];
        if (step < trace->counted_before || step == trace->step_count)
            runs += (int64_t)thread->counters[i];
    }
    return runs;
}

static void turn_to(struct guide *guide, struct trace *trace)
{
    guide->trace = trace;
    guide->step = 0;
    guide->runs = guide_count_runs(guide->thread, trace, guide->ends);
}

static void note_as_covered(const struct guide *guide)
{
    guide->trace->covered_runs = (uint32_t)guide->runs;
}

void guide_start(struct guide *guide, const struct thread *thread, struct trace *trace)
{
    guide->thread = thread;
    guide->chance = CERTAIN;
    turn_to(guide, trace);
    note_as_covered(guide);
}

bool guide_go_to(struct guide *guide, uint64_t pc, unsigned length)
{
    if (++guide->step < guide->trace->step_count && trace_steps(guide->trace)[guide->step].pc == pc)
        return true;
    if (length >= ENOUGH_STEPS || guide->chance < LEAST_CHANCE)
        return false;

    struct trace *next = cache_find(pc, guide->trace->is_inside);

    if (!next || (next->origin && next->is_loop))
        return false;
    turn_to(guide, next->origin ? &cache.traces[next->origin] : next);
    if (guide->runs <= 0)
        return false;
    note_as_covered(guide);
    return true;
}

bool guide_is_taken(struct guide *guide, unsigned index)
{
    int64_t all = MAX(guide->runs, 1), left = MIN(guide->ends[guide->step], all);
    bool stays_if_taken = trace_steps(guide->trace)[guide->step].flags & STEP_TAKEN;
    bool stays = 2 * left <= all;
    uint32_t other_way = (uint32_t)(MIN(left, all - left) * guide->chance / all);

    guide->exit_chances[index] = other_way;
    guide->chance -= other_way;
    guide->runs -= left;
    if (!stays)
        guide->step = guide->trace->step_count;
    return stays == stays_if_taken;
}

bool guide_may_guess(uint64_t pc)
{
    return !table_get(&wrong_guesses, pc);
}

void guide_stop_guessing(uint64_t pc)
{
    *table_at(&wrong_guesses, pc) = true;
}
