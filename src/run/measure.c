#include "run/measure.h"

#include <string.h>

#include "plan/diagnose.h"
#include "process/executable.h"
#include "result/evaluate.h"
#include "run/deferred_close.h"
#include "run/run_warnings.h"
#include "simulate/launch.h"

struct measurement {
    struct runner *runner;
    struct arena *arena;
    const struct plan *plan;
    const struct run_options *options;
    struct result *result;
    struct error *error;
    struct resources resources;    /* of the first pass */
    struct reading_table readings; /* of all passes so far */
};

static bool is_worth_running(struct measurement *m, const struct reading_table *readings)
{
    struct arena *arena = m->arena;
    value_vec *prospects = &m->result->counts.values;
    bool has_countable = false;
    bool has_objection = false;

    VEC_FOR (output, &m->plan->outputs) {
        struct value value = evaluate_prospect(output, readings);

        has_countable |= !value.reason.cause;
        has_objection |= m->options->is_strict && value_strict_failure(arena, &value);
        VEC_ADD(arena, prospects, value);
    }
    return (has_countable || !m->plan->outputs.count) && !has_objection;
}

enum outcome measure_refuse_command(const char *name, int exec_errno, struct error *error)
{
    executable_describe_failure(name, exec_errno, error);
    return exec_errno == ENOENT ? OUTCOME_NOT_FOUND : OUTCOME_CANNOT_RUN;
}

static void note_times(struct measurement *m, const struct session *s)
{
    struct result *result = m->result;

    result->run.has_elapsed = true;
    result->run.subject = s->attachment.subject;
    result->run.times[TIME_ELAPSED] = s->elapsed_ns;
    result->run.has_resources = !run_attaches(s->options);
    m->resources = s->child.resources;
    result->run.times[TIME_USER] = m->resources.user_ns;
    result->run.times[TIME_SYSTEM] = m->resources.system_ns;
    result->run.times[TIME_PEAK_MEMORY] = m->resources.max_rss_bytes;
    result->trends = s->ticker.trends;
}

static int keep_readings(struct measurement *m, struct session *s)
{
    struct reading_table readings = s->counters.readings;
    unsigned pass = s->counters.options.pass;

    if (s->thread_exits.rings.count) {
        int rc = thread_exits_divide(&s->thread_exits, &readings, m->error);

        if (rc < 0)
            return rc;
        if (s->thread_exits.lost_records)
            VEC_ADD(m->arena, &m->result->run.warnings,
                    "threads ended faster than their counts could be collected, so some share the "
                    "first row; the totals are whole");
    }
    reading_table_apply_clocks(&readings, m->plan);
    if (!m->readings.reasons) {
        m->readings = readings;
        return 0;
    }
    VEC_FOR (counter, &m->plan->counters) {
        size_t column = (*counter)->index;

        if (!(*counter)->group || (*counter)->group->pass != pass)
            continue;
        m->readings.reasons[column] = readings.reasons[column];
        for (size_t row = 0; row < readings.targets.count; row++)
            *reading_table_cell(&m->readings, row, column) =
                *reading_table_cell(&readings, row, column);
    }
    return 0;
}

static int open_session(struct measurement *m, const struct run_options *options, unsigned pass,
                        struct session *s)
{
    *s = (struct session){.options = options,
                          .signals = &m->runner->signals,
                          .counters = {.machine = m->runner->machine,
                                       .arena = m->arena,
                                       .plan = m->plan,
                                       .options.pass = pass}};
    return session_open(s, m->error);
}

static int run_pass(struct measurement *m, unsigned pass)
{
    struct session s;
    int rc = open_session(m, m->options, pass, &s);

    if (rc == 0 && !pass && !is_worth_running(m, &s.counters.readings))
        rc = OUTCOME_REFUSED;
    if (rc == 0)
        rc = m->arena->failed ? ERROR_NO_MEMORY(m->error) : session_run(&s, m->error);
    if (rc == 0 && s.child.exec_errno)
        rc = measure_refuse_command(m->options->command[0], s.child.exec_errno, m->error);
    if (rc == 0) {
        m->result->run.exit = session_exit(&s);
        if (!pass)
            note_times(m, &s);
        warn_about_session(&s, m->result);
        rc = keep_readings(m, &s);
    }
    session_close(&s);
    (m->runner->idle.groups.count ? counters_close : close_deferred)(&s.counters);
    return rc;
}

static int keep_simulated(struct measurement *m, const struct simulation *simulation, unsigned pass)
{
    struct arena *arena = m->arena;

    m->result->run.cache_model = model_text(arena, &m->plan->model);
    if (simulation->warning)
        VEC_ADD(arena, &m->result->run.warnings, simulation->warning);
    if (simulation->reason.cause)
        reading_table_refuse(&m->readings, m->plan, pass, pass, simulation->reason);
    else if (!journal_fill(arena, simulation->journal, m->plan, m->options->per_thread,
                           &m->readings))
        return ERROR_NO_MEMORY(m->error);
    return 0;
}

static int launch_simulation(struct measurement *m, struct simulation *simulation, unsigned pass)
{
    struct session s;
    int rc = open_session(m, &simulation->options, pass, &s);

    if (rc == 0 && !pass) {
        m->readings = s.counters.readings;
        if (simulation->reason.cause)
            reading_table_refuse(&m->readings, m->plan, pass, pass, simulation->reason);
        rc = is_worth_running(m, &m->readings) ? 0 : OUTCOME_REFUSED;
    }
    if (rc == 0 && !simulation->reason.cause) {
        rc = session_run(&s, m->error);
        m->result->run.exit = session_exit(&s);
        if (rc == 0 && s.child.exec_errno)
            rc = ERROR(m->error, s.child.exec_errno, "cannot start the simulator: %s",
                       strerror(s.child.exec_errno));
        if (rc == 0)
            rc = simulation_collect(simulation, m->arena, s.child.status, m->error);
    }
    session_close(&s);
    counters_close(&s.counters);
    return rc;
}

static int simulate_pass(struct measurement *m, unsigned pass)
{
    struct simulation simulation;
    int rc = simulation_open(&simulation, m->arena, m->plan, m->options, false, m->error);

    if (rc == 0)
        rc = simulation.exec_errno ? (int)measure_refuse_command(m->options->command[0],
                                                                 simulation.exec_errno, m->error)
                                   : launch_simulation(m, &simulation, pass);
    if (rc == 0)
        rc = keep_simulated(m, &simulation, pass);
    simulation_close(&simulation);
    return rc;
}

static int run_passes(struct measurement *m)
{
    const struct result *result = m->result;
    unsigned passes = m->plan->passes;
    unsigned done = 0;
    int rc = 0;

    while (rc == 0 && done < passes && !result_status(result) &&
           !(done && m->runner->signals.stop_signal)) {
        if (passes > 1 && m->options->on_pass)
            m->options->on_pass(done, passes);
        runner_rewind(m->runner);
        rc = m->plan->is_simulated && done + 1 == passes ? simulate_pass(m, done)
                                                         : run_pass(m, done);
        done++;
    }

    const char *note = passes > 1 ? runner_input_note(m->runner) : NULL;
    if (note)
        VEC_ADD(m->arena, &m->result->run.notes, note);
    if (rc == 0 && done < passes)
        reading_table_refuse(
            &m->readings, m->plan, done, passes,
            reason_of("its pass was not run, because an earlier one failed or was stopped",
                      "make the command succeed"));
    return rc;
}

static bool uses_hardware(const struct plan *plan)
{
    VEC_FOR (counter, &plan->counters)
        if ((*counter)->source == SOURCE_HARDWARE)
            return true;
    return false;
}

int measure(struct runner *runner, struct arena *arena, const struct plan *plan,
            const struct run_options *options, struct result *result, struct error *error)
{
    struct measurement m = {.runner = runner,
                            .arena = arena,
                            .plan = plan,
                            .options = options,
                            .result = result,
                            .error = error};

    *result = (struct result){.run.rank = -1,
                              .no_inherit = options->no_inherit,
                              .delay_ns = options->delay_ns,
                              .passes = options->in_passes ? plan->passes : 0};
    for (char **word = options->command; word && *word; word++)
        VEC_ADD(arena, &result->run.command, *word);
    VEC_FOR (warning, &plan->warnings)
        VEC_ADD(arena, &result->run.warnings, *warning);
    VEC_FOR (note, &plan->notes)
        VEC_ADD(arena, &result->run.notes, *note);

    int rc = run_passes(&m);
    if (rc == 0) {
        evaluate_counts(
            &(struct evaluation){.arena = arena,
                                 .plan = plan,
                                 .readings = &m.readings,
                                 .resources = &m.resources,
                                 .elapsed_ns = result->run.times[TIME_ELAPSED] - options->delay_ns,
                                 .per_thread = options->per_thread,
                                 .per_cpu = options->per_cpu,
                                 .machine = uses_hardware(plan) ? runner->machine : NULL},
            &result->counts);
        warn_about_estimates(arena, result);
    }
    return rc >= 0 && arena->failed ? ERROR_NO_MEMORY(error) : rc;
}
