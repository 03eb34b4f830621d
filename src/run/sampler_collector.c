#include "run/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "plan/linear.h"
#include "process/executable.h"
#include "profile/sampler.h"
#include "result/evaluate.h"
#include "run/run_warnings.h"
#include "run/session.h"
#include "simulate/launch.h"
#include "symbols/unwind.h"
#include "sys/files.h"

enum { USUAL_FREQUENCY = 4000, SHORTEST_CLOCK_PERIOD = 10000 };

struct recording {
    struct runner *runner;
    struct arena *arena;
    const struct plan *plan;
    const struct record_options *options;
    struct profile *profile;
    struct error *error;
    struct stacks stacks;
    struct timespec began;
    struct session session;
};

static int open_session(struct recording *r, const struct run_options *run)
{
    static const struct plan nothing = {.passes = 1, .turns = 1};

    r->session = (struct session){
        .options = run,
        .signals = &r->runner->signals,
        .counters = {.machine = r->runner->machine, .arena = r->arena, .plan = &nothing}};

    int rc = session_open(&r->session, r->error);
    /* The command has its copy of the environment by now; elfutils looks at ours. */
    if (!r->options->may_download)
        unsetenv("DEBUGINFOD_URLS");
    return rc;
}

static int run_session(struct recording *r)
{
    struct session *s = &r->session;
    int rc = r->arena->failed ? ERROR_NO_MEMORY(r->error) : session_run(s, r->error);

    if (rc == 0 && s->child.exec_errno)
        return measure_refuse_command(s->options->command[0], s->child.exec_errno, r->error);
    r->profile->run.exit = session_exit(s);
    r->profile->run.subject = s->attachment.subject;
    return rc;
}

static int choose_pace(struct recording *r, const struct planned_event *operand)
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
        return ERROR(r->error, EINVAL,
                     "-F %" PRIu64 " is above the kernel's limit of %ld; lower it, or as root "
                     "raise kernel.perf_event_max_sample_rate",
                     profile->frequency, limit);
    if (is_clock && (profile->period ? profile->period : SECOND / MAX(profile->frequency, 1)) <
                        SHORTEST_CLOCK_PERIOD)
        return ERROR(r->error, EINVAL,
                     "a clock's threshold is in nanoseconds, and the kernel's shortest is %d",
                     SHORTEST_CLOCK_PERIOD);
    /* A clock counts kernel time whatever is asked, but does not sample there. */
    if (is_clock && counter->excludes.kernel)
        profile->event.scope = SCOPE_USER;
    return 0;
}

static int check_samples(struct recording *r, const struct output *output,
                         const struct planned_event *operand)
{
    if (!operand) {
        int rc = ERROR(r->error, EINVAL, "%s cannot be sampled: here it is the formula %s",
                       output->name, output->expression.formula);

        error_hint(r->error, "sample one of its events, or use --simulate");
        return rc;
    }
    if (counter_is_cpu_wide(operand->parts.items[0]) || operand->def.scale > 0)
        return ERROR(
            r->error, EINVAL,
            "%s cannot be sampled: its PMU does not follow a program; count it with 'hwcount stat'",
            output->name);
    if (r->options->call_graph == CALLS_BY_TABLES && !unwind_registers())
        return ERROR(r->error, EINVAL, "--call-graph=dwarf is for x86-64 and arm64; use -g");
    return choose_pace(r, operand);
}

static void warn_of_gaps(struct recording *r, const struct run_options *run,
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
    if (run_attaches(run))
        return;
    warn_about_survivors(&r->session, &p->run.warnings);
    if (!p->samples && executable_is_privileged(executable_find(r->arena, run->command[0]))) {
        p->event.status = STATUS_UNAVAILABLE;
        p->event.reason = reason_of("the kernel stops sampling when a setuid program starts",
                                    "use a copy without the privilege");
    }
}

static int sample(struct recording *r, const struct run_options *run)
{
    const struct output *output = &r->plan->outputs.items[0];
    struct sampler sampler = {r->runner->machine, &r->stacks,
                              expression_single(&output->expression),
                              .starts_on_exec = !run_attaches(run)};
    int rc = check_samples(r, output, sampler.operand);

    if (rc != 0)
        return rc;
    r->stacks.period = r->profile->period;
    r->stacks.clock_offset = r->began.tv_sec * SECOND + r->began.tv_nsec - clock_now();
    sampler.frequency = r->profile->frequency;
    rc = open_session(r, run);
    if (rc == 0)
        rc = sampler_open(&sampler, &r->session.counters.readings.targets, r->error);
    for (size_t i = 0; i < run->pids.count && rc == 0; i++)
        address_spaces_read_proc(&r->stacks.spaces, run->pids.items[i]);
    VEC_FOR (ring, &sampler.rings)
        VEC_ADD(r->arena, &r->session.listener.descriptors, ring->ring.fd);
    r->session.listener.on_news = sampler_drain;
    r->session.listener.context = &sampler;
    if (rc == 0)
        rc = run_session(r);
    r->session.listener.context = NULL;
    if (rc == 0) {
        sampler_finish(&sampler);
        warn_of_gaps(r, run, &sampler);
    }
    sampler_close(&sampler);
    session_close(&r->session);
    return rc;
}

static void add_instructions(struct recording *r, struct journal journal, const term_vec *terms)
{
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        const struct mapped mapped = {
            .pid = (pid_t)entry.head.pid, .name = entry.text, .when = r->began};
        uint64_t weight = 0;

        if (entry.head.kind != SIM_SITE)
            continue;
        VEC_FOR (term, terms)
            weight += (uint64_t)term->weight * entry.counts[term->counter->encoding.config];

        struct frame frame = {weight ? address_spaces_binary(&r->stacks.spaces, &mapped) : NULL,
                              entry.head.address};
        /* An instruction that spans two lines can miss twice, which makes its hits -1. */
        if (frame.binary && (int64_t)weight > 0)
            stacks_add(&r->stacks, &frame, 1, weight);
    }
}

static int run_simulation(struct recording *r, struct simulation *simulation)
{
    if (simulation->exec_errno)
        return measure_refuse_command(r->profile->run.command.items[0], simulation->exec_errno,
                                      r->error);
    if (simulation->reason.cause)
        return OUTCOME_REFUSED;

    int rc = open_session(r, &simulation->options);
    if (rc == 0)
        rc = run_session(r);
    if (rc == 0)
        rc = simulation_collect(simulation, r->arena, r->session.child.status, r->error);
    session_close(&r->session);
    return rc;
}

static int simulate(struct recording *r, const struct run_options *run)
{
    struct profile *profile = r->profile;
    struct simulation simulation;
    term_vec terms = {0};

    if (r->options->period || r->options->frequency || r->options->call_graph)
        return ERROR(
            r->error, EINVAL,
            "the simulator takes no samples and no stacks, so -c, -F and -g cannot go with it");
    if (!linear_terms(r->arena, &r->plan->outputs.items[0].expression, &terms))
        return ERROR(
            r->error, EINVAL,
            "%s is a ratio, which cannot be shared out among functions; record what it divides",
            profile->event.name);
    profile->run.cache_model = model_text(r->arena, &r->plan->model);

    int rc = simulation_open(&simulation, r->arena, r->plan, run, true, r->error);
    if (rc == 0)
        rc = run_simulation(r, &simulation);
    if (simulation.warning)
        VEC_ADD(r->arena, &profile->run.warnings, simulation.warning);
    profile->event.reason = simulation.reason;
    if (simulation.reason.cause)
        profile->event.status = STATUS_UNAVAILABLE;
    else if (rc == 0)
        add_instructions(r, simulation.journal, &terms);
    simulation_close(&simulation);
    return rc;
}

int record(struct runner *runner, const struct plan *plan, const struct run_options *run,
           const struct record_options *options, struct profile *profile, struct error *error)
{
    struct recording r = {runner,
                          runner->machine->arena,
                          plan,
                          options,
                          profile,
                          error,
                          .stacks.call_graph = options->call_graph};

    *profile = (struct profile){.event = evaluate_prospect(&plan->outputs.items[0], NULL),
                                .call_graph = options->call_graph};
    if (profile->event.reason.cause)
        return OUTCOME_REFUSED;
    for (char **word = run->command; word && *word; word++)
        VEC_ADD(r.arena, &profile->run.command, *word);
    VEC_FOR (warning, &plan->warnings)
        VEC_ADD(r.arena, &profile->run.warnings, *warning);
    if (r.arena->failed)
        return ERROR_NO_MEMORY(error);
    clock_gettime(CLOCK_REALTIME, &r.began);
    /* A file's times lag the clock by a tick. */
    address_spaces_open(&r.stacks.spaces, r.arena, run_attaches(run) ? 0 : r.began.tv_sec - 1);

    int rc = (plan->is_simulated ? simulate : sample)(&r, run);
    if (rc == 0)
        profile_name(profile, &r.stacks, options->with_lines);
    address_spaces_close(&r.stacks.spaces);
    return rc >= 0 && r.arena->failed ? ERROR_NO_MEMORY(error) : rc;
}
