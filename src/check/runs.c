#include "check/runs.h"

#include "analyze/enough_runs.h"
#include "check/turns.h"
#include "frameworks/framework.h"
#include "run/simulator_breakdown.h"

static void copy_counts(struct arena *arena, const function_count_vec *from, function_count_vec *to)
{
    VEC_FOR (each, from)
        VEC_ADD(arena, to,
                (struct function_count){arena_keep(arena, each->name),
                                        arena_keep(arena, each->file), each->count});
}

static void copy_to_values(struct arena *arena, const value_vec *run, value_vec *total)
{
    for (size_t i = 0; i < total->count; i++) {
        const struct value *from = &run->items[i];
        struct value *to = &total->items[i];

        /* A run that names a script's functions replaces those of the run before, and no more. */
        to->functions.count = to->own_functions.count = 0;
        copy_counts(arena, &from->functions, &to->functions);
        copy_counts(arena, &from->own_functions, &to->own_functions);
        if (to->breakdown.count || to->system_calls.count)
            continue;
        copy_counts(arena, &from->breakdown, &to->breakdown);
        VEC_FOR (call, &from->system_calls)
            VEC_ADD(arena, &to->system_calls,
                    (struct system_call_count){arena_keep(arena, call->name), call->calls,
                                               call->cycles});
    }
}

/* A later run is freed when the next begins, so its functions are copied to the series' result. */
static void copy_functions(struct arena *arena, const struct result *run, struct result *total)
{
    copy_to_values(arena, &run->counts.values, &total->counts.values);
    VEC_FOR (row, &run->counts.regions) {
        struct row *same = (struct row *)result_region(total, row->name);

        if (same && run->counts.are_benchmarks)
            copy_to_values(arena, &row->values, &same->values);
    }
}

/* The state of one check_run(). */
struct checking {
    struct series series;
    const struct plan *plan;
    struct run_options run;
    const struct check_task *task;
    struct repeats repeats;
    bool has_warmed_up, names_scripts_apart;
};

/*
 * A runtime that names its code does more work, which would dilute a rise, and following calls
 * moves sim-cycles a little. So those are left to a run from which only the functions are taken.
 */
static bool names_functions_apart(const struct checking *c)
{
    return c->names_scripts_apart || simulator_estimate_in(c->plan) >= 0;
}

static enum outcome run_for_functions(struct checking *c, bool names_scripts)
{
    struct run_options naming = c->run;

    naming.names_scripts |= names_scripts;
    naming.keeps_functions = true;

    enum outcome outcome = series_run_once(&c->series, c->plan, &naming, NULL);
    if (outcome != OUTCOME_COUNTED)
        return outcome;
    copy_functions(c->series.arena, &c->series.last, &c->repeats.result);
    VEC_FOR (warning, &c->series.last.run.warnings)
        strings_intern(c->series.arena, &c->repeats.result.run.warnings,
                       arena_keep(c->series.arena, *warning));
    return OUTCOME_COUNTED;
}

/* The counts that explain an estimate must not include a runtime's work of naming its code. */
static enum outcome name_functions(struct checking *c)
{
    const struct check_task *task = c->task;
    enum outcome outcome = OUTCOME_COUNTED;

    if (!task->updates && (!task->baseline || check_is_settled(task, &c->repeats.result)))
        return OUTCOME_COUNTED;
    if (simulator_estimate_in(c->plan) >= 0)
        outcome = run_for_functions(c, false);
    if (outcome == OUTCOME_COUNTED && c->names_scripts_apart)
        outcome = run_for_functions(c, true);
    return outcome;
}

static enum outcome add_run(struct checking *c)
{
    /* Naming functions takes time, which a check that passes in its first run need not spend. */
    unsigned run_with_functions = c->task->updates ? 0 : 1;
    struct exit_info so_far = c->repeats.result.run.exit;

    c->run.keeps_functions = c->repeats.added == run_with_functions && !names_functions_apart(c);

    enum outcome outcome = series_run_once(&c->series, c->plan, &c->run, &c->repeats);
    if (outcome != OUTCOME_COUNTED)
        return outcome;
    if (!check_accepts_exit(c->task, so_far, c->series.last.run.exit))
        return OUTCOME_FAILED;
    if (c->run.keeps_functions && run_with_functions)
        copy_functions(c->series.arena, &c->series.last, &c->repeats.result);
    return OUTCOME_COUNTED;
}

static enum outcome run_until_enough(struct checking *c)
{
    for (unsigned needed = 1; c->repeats.added < needed;) {
        series_show_progress(&c->series, c->repeats.added, (double)c->repeats.added / needed);

        enum outcome outcome = add_run(c);
        if (outcome != OUTCOME_COUNTED)
            return outcome;
        if (c->repeats.added < needed)
            continue;
        repeats_finish(&c->repeats, c->plan, needed);
        if (!c->has_warmed_up && check_first_run_was_cold(c->task, &c->repeats.result)) {
            c->has_warmed_up = true;
            c->repeats = (struct repeats){0};
            needed = 1;
        } else {
            needed = check_runs_needed(c->task, &c->repeats.result);
        }
    }
    return OUTCOME_COUNTED;
}

/* A run that ends in another way, as when a timeout of its own has fired, tells nothing. */
static enum outcome try_other_lengths(struct checking *c)
{
    struct result *total = &c->repeats.result;
    bool lacks_functions = !c->task->updates && c->repeats.added == 1 && !names_functions_apart(c);

    for (unsigned tried = 0; turns_need_length(c->task, total, tried); tried++) {
        struct run_options run = c->run;

        run.turns.length = turns_other_length(total, tried);
        run.keeps_functions = lacks_functions;

        enum outcome outcome = series_run_once(&c->series, c->plan, &run, NULL);
        if (outcome != OUTCOME_COUNTED &&
            (outcome != OUTCOME_FAILED || c->series.runner->signals.stop_signal))
            return outcome;
        if (outcome == OUTCOME_FAILED || result_status(&c->series.last) != result_status(total))
            continue;
        turns_add_samples(c->series.arena, &c->series.last, total);
        if (lacks_functions)
            copy_functions(c->series.arena, &c->series.last, total);
        lacks_functions = false;
    }
    return OUTCOME_COUNTED;
}

enum outcome check_run(struct runner *runner, const struct plan *plan,
                       const struct measure_options *options, const struct check_task *task,
                       struct result *result, struct error *error)
{
    struct checking c = {.series = series_begin(runner, &options->series, error),
                         .plan = plan,
                         .run = options->run,
                         .task = task,
                         .has_warmed_up = options->series.has_chosen_warmups};
    enum outcome outcome = OUTCOME_COUNTED;

    /* --inside needs the names in every run, and only the simulator gives functions at all. */
    if (c.run.names_scripts && !plan->simulator.inside.count) {
        c.names_scripts_apart = plan_pass_kind(plan, plan->passes - 1) == PASS_SIMULATOR;
        c.run.names_scripts = false;
    }
    c.names_scripts_apart |= c.run.framework && c.run.framework->runs_scripts;
    runner_keep_events_open(runner, plan);
    for (unsigned i = 0; i < options->series.warmups && outcome == OUTCOME_COUNTED; i++)
        outcome = series_run_once(&c.series, plan, &c.run, NULL);
    if (outcome == OUTCOME_COUNTED)
        outcome = run_until_enough(&c);
    if (outcome == OUTCOME_COUNTED)
        outcome = try_other_lengths(&c);
    if (outcome == OUTCOME_COUNTED && names_functions_apart(&c))
        outcome = name_functions(&c);
    *result = series_end(&c.series);
    if (outcome == OUTCOME_COUNTED)
        *result = c.repeats.result;
    return outcome;
}
