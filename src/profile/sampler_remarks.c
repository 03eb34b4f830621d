#include "profile/sampler_remarks.h"

#include <inttypes.h>

#include "profile/remarks.h"
#include "sys/clock.h"

/* Less time than this is not worth a note, whatever its share. */
#define MIN_UNSEEN_TIME (10 * MILLISECOND)

#define TO_TRACE "run as root with tracefs mounted, outside a container"

static void warn_of_losses(struct arena *arena, struct profile *p, const struct sampler *s)
{
    string_vec *warnings = &p->run.warnings;
    uint64_t weight = s->recorder->stacks->weight;
    uint64_t lost_tasks = s->recorder->lost[STREAM_TASKS];

    if (p->lost && p->is_off_cpu)
        VEC_ADD(arena, warnings,
                arena_printf(arena,
                             "%" PRIu64 " records of context switches came too fast and were lost, "
                             "so the amounts are unsure",
                             p->lost));
    else if (p->lost)
        VEC_ADD(arena, warnings,
                arena_printf(arena,
                             "%" PRIu64
                             " samples%s came too fast and were lost, so the amounts are "
                             "too low; raise -c or lower -F",
                             p->lost, s->is_short_of_descriptors ? " or records of mappings" : ""));
    if (lost_tasks)
        VEC_ADD(arena, warnings,
                arena_printf(arena,
                             "%" PRIu64
                             " records of mappings or threads were lost, so some code may "
                             "lack its name; raise 'ulimit -l'",
                             lost_tasks));
    if (p->throttles)
        VEC_ADD(arena, warnings,
                arena_printf(arena,
                             "the kernel throttled sampling %" PRIu64
                             " time(s), so the amounts are too low; raise -c or lower -F",
                             p->throttles));
    /* A clock's count includes the time that it may not sample. */
    if (!p->event.unit && !p->lost && !p->throttles && p->samples >= 20 &&
        !p->timeline.is_stretch && weight < s->counted / 10 * 9)
        VEC_ADD(arena, warnings,
                arena_printf(arena,
                             "the samples stand for only %.0f%% of the %" PRIu64
                             " events; short threads take the remainder with them, and some "
                             "virtual PMUs miss interrupts",
                             100.0 * (double)weight / (double)s->counted, s->counted));
    if (s->was_multiplexed)
        VEC_ADD(arena, warnings,
                "other events held the counters for part of the time, so the amounts are too low");
}

static bool is_much(uint64_t part, uint64_t whole)
{
    return part >= MIN_UNSEEN_TIME && part >= whole / 5;
}

static void note_kernel_time(struct arena *arena, struct profile *p, const struct sampler *s,
                             uint64_t cpu_time)
{
    const struct counter *counter = s->sampling.event->parts.items[0];
    uint64_t weight = s->recorder->stacks->weight;
    uint64_t in_kernel = 0;

    /* A clock counts the time in the kernel, even where it may not sample there. */
    if (p->run.has_resources)
        in_kernel = (uint64_t)p->run.times[TIME_SYSTEM];
    else if (unit_is_time(p->event.unit) && s->counted > weight && !p->lost && !p->throttles)
        in_kernel = s->counted - weight;
    if (!counter->excludes.kernel || !is_much(in_kernel, cpu_time))
        return;
    VEC_ADD(arena, &p->run.notes,
            arena_printf(
                arena, "%s of the CPU time was spent in the kernel, which was not sampled; %s.",
                remark_share(arena, in_kernel, cpu_time > in_kernel ? cpu_time : in_kernel),
                s->may_sample_kernel ? "leave out :u to see it"
                                     : "run as root, or set kernel.perf_event_paranoid to 1"));
}

static void note_unseen_time(struct arena *arena, struct profile *p, const struct sampler *s)
{
    const int64_t *times = p->run.times;
    uint64_t elapsed = (uint64_t)times[TIME_ELAPSED];
    uint64_t cpu_time =
        p->run.has_resources ? (uint64_t)(times[TIME_USER] + times[TIME_SYSTEM]) : s->cpu_time;
    bool follows_time = unit_is_time(p->event.unit) || p->frequency;

    if (s->is_cpu_wide || p->timeline.is_stretch)
        return;
    if (follows_time || p->event.is_narrowed)
        note_kernel_time(arena, p, s, cpu_time);
    if (follows_time && (p->run.has_resources || !s->sampling.is_delayed) && elapsed > cpu_time &&
        is_much(elapsed - cpu_time, 2 * elapsed))
        VEC_ADD(
            arena, &p->run.notes,
            arena_printf(arena,
                         "For %s of the run the program was blocked or waiting for a CPU, which "
                         "samples do not see; --off-cpu shows where it waits.",
                         remark_share(arena, elapsed - cpu_time, elapsed)));
}

static void note_unseen_waits(struct arena *arena, struct profile *p, const struct recorder *r)
{
    uint64_t unseen = r->unseen_weights[WAIT_BLOCKED];

    if (unseen <= r->stacks->weight / 20)
        return;
    VEC_ADD(arena, &p->run.notes,
            arena_printf(arena,
                         "%s is in waits whose stacks were not seen, as %s; run as root, or set "
                         "kernel.perf_event_paranoid to 1.",
                         remark_share(arena, unseen, r->stacks->weight),
                         r->was_peek_refused ? "this user may not trace the threads"
                                             : "they were over too soon"));
}

static const char *waits_text(struct arena *arena, uint64_t count)
{
    return arena_printf(arena, "%" PRIu64 " %s", count, count == 1 ? "wait" : "waits");
}

static void describe_wakeups(struct arena *arena, struct value *woken, const struct recorder *r)
{
    uint64_t estimated = r->divided[DIVISION_ESTIMATED];
    uint64_t unknown = r->divided[DIVISION_UNKNOWN];
    bool is_traced = r->waits.wakeups == WAKEUPS_TRACED;
    const char *flaws = NULL;

    woken->via = is_traced ? "sched:sched_wakeup" : "schedstat";
    if (estimated)
        flaws = arena_printf(arena, "%s came too fast to be read one by one, and share their sum",
                             waits_text(arena, estimated));
    if (unknown)
        flaws = arena_join(arena, flaws, "; ",
                           arena_printf(arena,
                                        "in %s the wake-up was missed, and all counts as blocking",
                                        waits_text(arena, unknown)));
    if (!flaws)
        return;
    woken->match = MATCH_APPROXIMATE;
    VEC_ADD(arena, &woken->notes,
            is_traced ? flaws : arena_printf(arena, "%s; to time each, " TO_TRACE, flaws));
}

static void add_waits_for_cpus(struct arena *arena, struct profile *p, const struct sampler *s)
{
    const struct recorder *r = s->recorder;
    struct other_event other = {p->event, p->call_graph};

    other.event.name = "preempted";
    if (!s->may_sample_kernel && r->unseen_weights[WAIT_PREEMPTED] > r->stacks->weight / 20)
        VEC_ADD(arena, &p->run.notes,
                "To see where threads were preempted, run as root, or set "
                "kernel.perf_event_paranoid to 1.");
    VEC_ADD(arena, &p->other_events, other);
    other.event.name = "woken";
    describe_wakeups(arena, &other.event, r);
    if (r->waits.wakeups != WAKEUPS_UNSEEN)
        VEC_ADD(arena, &p->other_events, other);
    else
        VEC_ADD(arena, &p->run.notes,
                "Wake-ups could not be seen, so the time from each until the thread got a CPU "
                "counts as blocking; " TO_TRACE ".");
}

void remark_on_sampling(struct arena *arena, struct profile *profile, const struct sampler *sampler)
{
    warn_of_losses(arena, profile, sampler);
    if (profile->is_off_cpu) {
        note_unseen_waits(arena, profile, sampler->recorder);
        add_waits_for_cpus(arena, profile, sampler);
    } else {
        note_unseen_time(arena, profile, sampler);
    }
    if (sampler->precision_note)
        VEC_ADD(arena, &profile->event.notes, sampler->precision_note);
    if (sampler->has_lowered_frequency)
        VEC_ADD(arena, &profile->run.notes,
                "The default rate was lowered to suit the memory that this user may lock; raise "
                "'ulimit -l', or choose one with -F.");
}
