#include "translator/tools/hot_traces.h"

#include "translator/cache/guide.h"
#include "translator/cache/pages.h"
#include "translator/tools/probes.h"

/* Translating again pays after about so many runs. */
enum { HOT_RUNS = 8192 };
/* A side exit of this chance gets its stub at once, next to the trace. */
enum { LIKELY_EXIT = CERTAIN / 64 };
enum { LEAST_EXITS = 4096 /* between two looks */, MANY_COUNTERS = 65536 };

/* Those that close a loop do, and a sample of the rest. A model's results depend on the traces. */
bool hot_traces_count_down(const struct trace *trace, const struct exit *exit)
{
    return !log_is_on() && !trace->origin && !trace->is_checked &&
           (exit->target <= trace_steps(trace)[exit->step].pc || trace_index(trace) % 8 == 0);
}

static bool has_room(void)
{
    return cache_has_room() && pages_make_room();
}

static bool has_landing(const struct trace *trace)
{
    for (uint32_t i = trace->incoming; i; i = cache.exits[i].next_incoming)
        if (cache.exits[i].is_landing)
            return true;
    return false;
}

static bool is_hot(const struct thread *thread, const struct trace *trace)
{
    run_counts ends;

    return !trace->is_dropped && !trace->origin && !trace->is_checked &&
           (int32_t)((uint32_t)guide_count_runs(thread, trace, ends) - trace->covered_runs) >=
               HOT_RUNS;
}

static struct trace *target_of(uint32_t exit)
{
    return cache_find(cache.exits[exit].target, cache.exits[exit].is_inside);
}

/* Links the exits from `first` on, which are the new trace's, as far as they are likely. */
static void link_exits(const struct guide *guide, uint32_t first)
{
    for (uint32_t i = first, end = cache.exit_count; i < end && has_room(); i++) {
        const struct exit *exit = &cache.exits[i];
        bool is_likely = exit->kind == EXIT_SIDE && guide->exit_chances[exit->step] >= LIKELY_EXIT;
        struct trace *target = is_likely || exit->kind == EXIT_DIRECT ? target_of(i) : NULL;

        if (target)
            cache_link(is_likely ? arch_emit_side_stub(i) : i, target);
    }
}

static void translate_again(const struct thread *thread, struct trace *trace)
{
    uint64_t pc = trace_steps(trace)->pc;
    uint32_t landing = NO_EXIT;
    struct guide guide;

    if (has_landing(trace))
        landing = arch_emit_landing(pc, trace->is_entered_inside, true);
    if (!has_room())
        return;

    uint32_t first_exit = cache.exit_count;

    guide_start(&guide, thread, trace);

    struct trace *hot =
        arch_translate(pc, trace->is_entered_inside, &guide, &(enum sim_record_kind){0});
    if (!hot)
        return;
    cache_replace(trace, hot);
    if (landing != NO_EXIT)
        cache_link(landing, hot);
    link_exits(&guide, first_exit);
}

void hot_traces_make(struct thread *thread)
{
    uint32_t count = cache.counter_count;
    unsigned looks = ++thread->tools.looks;

    /* So the looking takes a small part of the time that first traces take. */
    thread->tools.exits_left = (int64_t)MAX(LEAST_EXITS, count) * MIN(1 + looks / 4, 16);
    if (looks % 8 == 4 && count > MANY_COUNTERS)
        cache_use_huge_pages(thread);
    for (uint32_t i = 1; looks > 1 && i < count; i++) {
        if (thread->counters[i] < HOT_RUNS / 2)
            continue;

        struct trace *trace = &cache.traces[cache.counters[i].trace];
        if (is_hot(thread, trace) && has_room())
            translate_again(thread, trace);
    }
}
