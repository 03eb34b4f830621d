#include "run/measure.h"

#include "regions/collect.h"
#include "result/evaluate.h"
#include "run/count_collector.h"
#include "run/run_warnings.h"

struct measurement {
    struct runner *runner;
    struct arena *arena;
    const struct plan *plan;
    const struct run_options *options;
    struct result *result;
    struct error *error;
    struct resources resources; /* Those of the first pass. */
    struct count_collector *last_collector;
    struct reading_table readings; /* Those of all passes so far. */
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

static bool has_counter_left(const struct plan *plan, const struct reading_table *readings,
                             unsigned pass)
{
    VEC_FOR (counter, &plan->counters)
        if (plan_pass_of(plan, *counter) == pass && !readings->reasons[(*counter)->index].cause)
            return true;
    return false;
}

static void keep_later_pass(struct measurement *m, const struct reading_table *readings,
                            unsigned pass)
{
    VEC_FOR (counter, &m->plan->counters) {
        size_t column = (*counter)->index;

        if (plan_pass_of(m->plan, *counter) != pass)
            continue;
        m->readings.reasons[column] = readings->reasons[column];
        for (size_t row = 0; row < readings->targets.count; row++)
            *reading_table_cell(&m->readings, row, column) =
                *reading_table_cell(readings, row, column);
    }
}

static enum outcome run_first_pass(struct measurement *m, struct session *s,
                                   struct count_collector *c)
{
    if (!is_worth_running(m, &c->readings))
        return OUTCOME_REFUSED;

    enum outcome outcome = session_run(s, &m->result->run, m->error);
    m->readings = c->readings;
    m->resources = s->child.resources;
    m->result->trends = c->trends;
    return outcome;
}

static enum outcome run_later_pass(struct measurement *m, struct session *s,
                                   struct count_collector *c)
{
    enum outcome outcome = OUTCOME_COUNTED;

    if (has_counter_left(m->plan, &c->readings, c->pass))
        outcome = session_run(s, &m->result->run, m->error);
    if (outcome == OUTCOME_COUNTED)
        keep_later_pass(m, &c->readings, c->pass);
    return outcome;
}

static enum outcome run_pass(struct measurement *m, unsigned pass)
{
    static __typeof__(kernel_collector_new) *const constructors[PASS_KINDS] = {
        [PASS_KERNEL] = kernel_collector_new, [PASS_SIMULATOR] = simulator_collector_new};
    struct count_collector *c =
        constructors[plan_pass_kind(m->plan, pass)](m->arena, m->plan, pass);
    struct session s;

    if (!c)
        return outcome_of(ERROR_NO_MEMORY(m->error));

    enum outcome outcome =
        session_open(&s, m->runner, m->arena, m->options, &c->collector, m->error);
    if (outcome == OUTCOME_COUNTED)
        outcome = pass ? run_later_pass(m, &s, c) : run_first_pass(m, &s, c);
    session_close(&s);
    m->last_collector = c;
    return outcome;
}

static enum outcome run_passes(struct measurement *m)
{
    unsigned passes = m->plan->passes;

    m->runner->is_repeated |= passes > 1;
    for (unsigned pass = 0; pass < passes; pass++) {
        if (pass &&
            (run_has_failed(m->options, m->result->run.exit) || m->runner->signals.stop_signal)) {
            reading_table_refuse(
                &m->readings, m->plan, pass, passes,
                reason_of("its pass was not run, because an earlier one failed or was stopped",
                          "make the command succeed"));
            break;
        }
        if (passes > 1 && m->options->on_pass)
            m->options->on_pass(pass, passes);

        enum outcome outcome = run_pass(m, pass);
        if (outcome != OUTCOME_COUNTED)
            return outcome;
    }
    return OUTCOME_COUNTED;
}

static bool uses_hardware(const struct plan *plan)
{
    VEC_FOR (counter, &plan->counters)
        if ((*counter)->source == SOURCE_HARDWARE)
            return true;
    return false;
}

static int evaluate(struct measurement *m)
{
    struct count_collector *last = m->last_collector;
    const struct evaluation evaluation = {
        .arena = m->arena,
        .plan = m->plan,
        .readings = &m->readings,
        .resources = &m->resources,
        .elapsed_ns = m->result->run.times[TIME_ELAPSED] - m->options->delay_ns,
        .per_thread = m->options->per_thread,
        .per_cpu = m->options->per_cpu,
        .machine = uses_hardware(m->plan) ? m->runner->machine : NULL};

    evaluate_counts(&evaluation, &m->result->counts);
    warn_about_estimates(m->arena, m->result);
    if (m->arena->failed || (last && last->add_to_values &&
                             last->add_to_values(last, m->arena, &m->result->counts) < 0))
        return ERROR_NO_MEMORY(m->error);
    return 0;
}

static void divide_by_calls(struct result *result)
{
    uint64_t calls = 0;

    VEC_FOR (function, &result->run.inside)
        calls += function->calls;
    result->run.is_per_call = true;
    if (calls)
        values_divide(&result->counts.values, calls);
    VEC_FOR (row, &result->counts.regions)
        values_divide(&row->values, row->calls);
}

enum outcome measure(struct runner *runner, struct arena *arena, const struct plan *plan,
                     const struct run_options *options, struct result *result, struct error *error)
{
    struct run_options own = *options;
    struct measurement m = {.runner = runner,
                            .arena = arena,
                            .plan = plan,
                            .options = &own,
                            .result = result,
                            .error = error};
    struct regions regions = {0};
    enum outcome outcome = OUTCOME_COUNTED;

    *result = (struct result){.run = run_info_of(arena, options, plan),
                              .no_inherit = options->no_inherit,
                              .delay_ns = options->delay_ns,
                              .passes = options->in_passes ? plan->passes : 0};
    /* The vector has no spare room then, so adding to it leaves the caller's alone. */
    own.environment.capacity = 0;
    if (options->has_regions)
        outcome = outcome_of(regions_open(&regions, arena, plan, &own.environment, error));
    if (outcome == OUTCOME_COUNTED)
        outcome = run_passes(&m);
    if (outcome == OUTCOME_COUNTED)
        outcome = outcome_of(evaluate(&m));
    if (outcome == OUTCOME_COUNTED && options->per_call)
        divide_by_calls(result);
    if (outcome == OUTCOME_COUNTED && options->has_regions)
        outcome = outcome_of(regions_collect(&regions, arena, plan, result, error));
    regions_close(&regions);
    return outcome != OUTCOME_ERROR && arena->failed ? outcome_of(ERROR_NO_MEMORY(error)) : outcome;
}
