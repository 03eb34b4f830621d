#include "check/runs.h"

#include "analyze/enough_runs.h"

/* A later run is freed when the next begins, so its functions are copied to the series' result. */
static void copy_functions(struct arena *arena, const struct result *run, struct result *total)
{
    for (size_t i = 0; i < total->counts.values.count; i++)
        VEC_FOR (function, &run->counts.values.items[i].functions)
            VEC_ADD(arena, &total->counts.values.items[i].functions,
                    (struct function_count){arena_keep(arena, function->name),
                                            arena_keep(arena, function->file), function->count});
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
 * A runtime that names its code does more work, which would dilute a rise. So that is left to a run
 * of its own, from which only the functions are taken.
 */
static enum outcome name_script_functions(struct checking *c)
{
    struct run_options naming = c->run;

    naming.names_scripts = naming.keeps_functions = true;

    enum outcome outcome = series_run_once(&c->series, c->plan, &naming, NULL);
    if (outcome != OUTCOME_COUNTED)
        return outcome;
    copy_functions(c->series.arena, &c->series.last, &c->repeats.result);
    VEC_FOR (warning, &c->series.last.run.warnings)
        strings_intern(c->series.arena, &c->repeats.result.run.warnings,
                       arena_keep(c->series.arena, *warning));
    return OUTCOME_COUNTED;
}

static enum outcome add_run(struct checking *c)
{
    /* Naming functions takes time, which a check that passes in its first run need not spend. */
    unsigned run_with_functions = c->task->updates ? 0 : 1;
    struct exit_info so_far = c->repeats.result.run.exit;
    bool needs_functions = c->repeats.added == run_with_functions;

    c->run.keeps_functions = needs_functions && !c->names_scripts_apart;

    enum outcome outcome = series_run_once(&c->series, c->plan, &c->run, &c->repeats);
    if (outcome != OUTCOME_COUNTED)
        return outcome;
    if (!check_accepts_exit(c->task, so_far, c->series.last.run.exit))
        return OUTCOME_FAILED;
    if (c->run.keeps_functions && run_with_functions)
        copy_functions(c->series.arena, &c->series.last, &c->repeats.result);
    return needs_functions && c->names_scripts_apart ? name_script_functions(c) : OUTCOME_COUNTED;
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
    runner_keep_events_open(runner, plan);
    for (unsigned i = 0; i < options->series.warmups && outcome == OUTCOME_COUNTED; i++)
        outcome = series_run_once(&c.series, plan, &c.run, NULL);
    if (outcome == OUTCOME_COUNTED)
        outcome = run_until_enough(&c);
    *result = series_end(&c.series);
    if (outcome == OUTCOME_COUNTED)
        *result = c.repeats.result;
    return outcome;
}
