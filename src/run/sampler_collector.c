/* Profiles an event by the kernel's samples. */
#include <inttypes.h>
#include <sys/param.h>

#include "process/executable.h"
#include "profile/sampler.h"
#include "run/profile_collector.h"
#include "run/run_warnings.h"
#include "symbols/unwind.h"
#include "sys/files.h"

enum { USUAL_FREQUENCY = 4000, SHORTEST_CLOCK_PERIOD = 10000 };

struct sampler_collector {
    struct collector collector;
    struct recording *recording;
    struct sampler sampler;
};

static int choose_rate(struct recording *r, const struct planned_event *operand,
                       struct error *error)
{
    struct profile *profile = r->profile;
    const struct counter *counter = operand->parts.items[0];
    bool is_clock = unit_is_time(operand->def.unit);
    long limit =
        file_number(r->arena, "/proc/sys/kernel/perf_event_max_sample_rate", USUAL_FREQUENCY);

    profile->period = r->options->period;
    profile->frequency = r->options->frequency;
    /* What the kernel counts itself is rare enough to be taken every time, and so exactly. */
    if (!profile->period && !profile->frequency && counter->source == SOURCE_SOFTWARE && !is_clock)
        profile->period = 1;
    else if (!profile->period && !profile->frequency)
        profile->frequency = (uint64_t)MIN(limit, USUAL_FREQUENCY);
    if (profile->frequency > (uint64_t)limit)
        return ERROR(error, EINVAL,
                     "-F %" PRIu64 " is above the kernel's limit of %ld; lower it, or as root "
                     "raise kernel.perf_event_max_sample_rate",
                     profile->frequency, limit);
    if (is_clock && (profile->period ? profile->period : SECOND / MAX(profile->frequency, 1)) <
                        SHORTEST_CLOCK_PERIOD)
        return ERROR(error, EINVAL,
                     "a clock's threshold is in nanoseconds, and the kernel's shortest is %d",
                     SHORTEST_CLOCK_PERIOD);
    /* A clock counts kernel time whatever is asked, but does not sample there. */
    if (is_clock && counter->excludes.kernel)
        profile->event.scope = SCOPE_USER;
    return 0;
}

static int check_samples(struct recording *r, const struct output *output,
                         const struct planned_event *operand, struct error *error)
{
    if (!operand) {
        int rc = ERROR(error, EINVAL, "%s cannot be sampled: here it is the formula %s",
                       output->name, output->expression.formula);

        error_hint(error, "sample one of its events, or use --simulate");
        return rc;
    }
    if (counter_is_cpu_wide(operand->parts.items[0]) || operand->def.scale > 0)
        return ERROR(
            error, EINVAL,
            "%s cannot be sampled: its PMU does not follow a program; count it with 'hwcount stat'",
            output->name);
    if (r->options->call_graph == CALLS_BY_TABLES && !unwind_registers())
        return ERROR(error, EINVAL, "--call-graph=dwarf is for x86-64 and arm64; use -g");
    return choose_rate(r, operand, error);
}

static void warn_of_gaps(struct recording *r, const struct session *s,
                         const struct sampler *sampler)
{
    struct profile *p = r->profile;

    p->samples = r->stacks.samples;
    p->lost = r->stacks.lost;
    p->throttles = r->stacks.throttles;
    if (p->period != 1 || p->lost || p->throttles || sampler->was_multiplexed)
        p->event.status = STATUS_SCALED;
    if (p->lost)
        VEC_ADD(r->arena, &p->run.warnings,
                arena_printf(r->arena,
                             "%" PRIu64 " samples came too fast and were lost, so the amounts are "
                             "too low; raise -c or lower -F",
                             p->lost));
    if (p->throttles)
        VEC_ADD(r->arena, &p->run.warnings,
                arena_printf(r->arena,
                             "the kernel throttled sampling %" PRIu64
                             " time(s), so the amounts are too low; raise -c or lower -F",
                             p->throttles));
    /* A clock's count includes the time that it may not sample. */
    if (!p->event.unit && !p->lost && !p->throttles && p->samples >= 20 &&
        r->stacks.weight < sampler->counted / 10 * 9)
        VEC_ADD(r->arena, &p->run.warnings,
                arena_printf(r->arena,
                             "the samples stand for only %.0f%% of the %" PRIu64
                             " events; short threads take the remainder with them, and some "
                             "virtual PMUs miss interrupts",
                             100.0 * (double)r->stacks.weight / (double)sampler->counted,
                             sampler->counted));
    if (sampler->was_multiplexed)
        VEC_ADD(r->arena, &p->run.warnings,
                "other events held the counters for part of the time, so the amounts are too low");
    if (run_attaches(r->run))
        return;
    warn_about_survivors(s, &p->run.warnings);
    if (!p->samples && executable_is_privileged(executable_find(r->arena, r->run->command[0]))) {
        p->event.status = STATUS_UNAVAILABLE;
        p->event.reason = reason_of("the kernel stops sampling when a setuid program starts",
                                    "use a copy without the privilege");
    }
}

static int open_on(struct collector *collector, struct session *s, task_or_cpu_vec targets,
                   struct error *error)
{
    struct sampler_collector *c = (struct sampler_collector *)collector;
    int rc = sampler_open(&c->sampler, &targets, error);

    if (rc < 0)
        return rc;
    VEC_FOR (pid, &s->options->pids)
        address_spaces_read_proc(&c->recording->stacks.spaces, *pid);
    VEC_FOR (ring, &c->sampler.rings)
        session_watch(s, ring->ring.fd);
    return 0;
}

static void drain(struct collector *collector, struct session *s)
{
    (void)s;
    sampler_drain(&((struct sampler_collector *)collector)->sampler);
}

static int finish(struct collector *collector, struct session *s, struct run_info *run,
                  struct error *error)
{
    struct sampler_collector *c = (struct sampler_collector *)collector;

    (void)run;
    (void)error;
    sampler_finish(&c->sampler);
    warn_of_gaps(c->recording, s, &c->sampler);
    return 0;
}

static void close_all(struct collector *collector, struct session *s)
{
    (void)s;
    sampler_close(&((struct sampler_collector *)collector)->sampler);
}

struct collector *sampler_collector_new(struct recording *r, struct error *error)
{
    static const struct collector_calls calls = {
        .open = open_on, .drain = drain, .finish = finish, .close = close_all};
    const struct output *output = &r->plan->outputs.items[0];
    const struct planned_event *event = expression_single(&output->expression);
    struct sampler_collector *c = ARENA_NEW(r->arena, struct sampler_collector);

    if ((c ? check_samples(r, output, event, error) : ERROR_NO_MEMORY(error)) != 0)
        return NULL;
    r->stacks.period = r->profile->period;
    r->stacks.clock_offset = r->began.tv_sec * SECOND + r->began.tv_nsec - clock_now();
    *c = (struct sampler_collector){{&calls},
                                    r,
                                    {r->machine, &r->stacks, event, r->profile->frequency,
                                     .starts_on_exec = !run_attaches(r->run)}};
    return &c->collector;
}
