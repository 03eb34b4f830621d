#include "check/measure.h"

#include <inttypes.h>
#include <string.h>

#include "analyze/repeatable.h"
#include "check/explanation.h"
#include "check/fixed_time.h"
#include "check/runs.h"
#include "check/variables.h"
#include "format/escape.h"
#include "format/progress.h"
#include "process/environment.h"
#include "result/outliers.h"
#include "run/describe.h"
#include "run/libraries.h"
#include "run/variables.h"

int check_accept_baseline(struct arena *arena, const struct check_task *task, struct error *error)
{
    if (!task->baseline || task->updates)
        return 0;

    int rc = check_accept(arena, task, error);
    if (rc < 0 || task->picks_events)
        return rc;
    return check_all_counted(arena, task, task->baseline, "the baseline", error);
}

static const char *ending_of(struct arena *arena, struct exit_info exit)
{
    if (exit.timed_out)
        return "ran into --timeout";
    if (exit.signal)
        return arena_printf(arena, "was killed by signal %d (%s)", exit.signal,
                            strsignal(exit.signal));
    return exit.code ? arena_printf(arena, "failed with status %d", exit.code) : "was interrupted";
}

static int refuse_failed_run(struct arena *arena, const struct run_options *run,
                             struct exit_info exit, struct error *error)
{
    const char *left_out = variables_left_out(arena, run);
    int rc = ERROR(error, ECHILD, "the command %s, so it cannot be judged", ending_of(arena, exit));

    if (exit.timed_out || !exit_status_of(exit))
        return rc;
    if (run->ignores_failure)
        error_hint(error, "--ignore-failure covers one status, that of the baseline, and no crash; "
                          "--update accepts another status");
    else if (left_out)
        error_hint(error, "%s", left_out);
    return rc;
}

/* Fails with the first value that was not counted, or under --strict not as it was asked for. */
static int refuse_values(struct arena *arena, const struct result *result, bool is_strict,
                         struct error *error)
{
    VEC_FOR (value, &result->counts.values) {
        const char *why = value->reason.cause ? reason_full_text(arena, value->reason)
                                              : value_strict_failure(arena, value);

        if (!why || (!is_strict && !value->reason.cause))
            continue;

        int rc = ERROR(error, ENODATA, "%s",
                       is_strict ? "--strict: not every event can be counted as asked"
                                 : "none of the events can be counted here");
        error_hint(error, "%s: %s", value->name, why);
        return rc;
    }
    return 0;
}

static int run_command(struct runner *runner, const struct plan *plan,
                       const struct measure_options *options, const struct check_task *task,
                       struct result *result, struct error *error)
{
    struct arena *arena = runner->machine->arena;
    enum outcome outcome = check_run(runner, plan, options, task, result, error);

    progress_clear();
    if (outcome == OUTCOME_FAILED)
        return refuse_failed_run(arena, &options->run, result->run.exit, error);
    if (outcome == OUTCOME_COUNTED)
        return options->run.is_strict ? refuse_values(arena, result, true, error) : 0;
    if (outcome == OUTCOME_REFUSED)
        refuse_values(arena, result, options->run.is_strict, error);
    return -ECHILD;
}

/* With less input than the baseline had, any program would pass. */
static int check_input(const struct check_task *task, const struct run_info *run,
                       struct error *error)
{
    int64_t expected = task->baseline ? task->baseline->run.input_bytes : 0;

    if (!run->input_ran_out || run->input_bytes >= expected || (task->updates && run->input_bytes))
        return 0;

    int rc = ERROR(error, ENODATA,
                   "the baseline's run read %" PRId64 " bytes of standard input, and this one was "
                   "given %" PRId64,
                   expected, run->input_bytes);
    error_hint(error,
               "redirect the same input, or name a file with --input, which a baseline keeps");
    return rc;
}

/* JSON holds only UTF-8, and a name must match its own copy in the baseline. */
static void make_names_savable(struct arena *arena, struct result *result)
{
    string_vec *lists[] = {&result->run.command, &result->run.environment, &result->run.variables};

    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        string_vec savable = {0};

        VEC_FOR (text, lists[i])
            VEC_ADD(arena, &savable, escape_to_utf8(arena, *text));
        *lists[i] = savable;
    }
    VEC_FOR (function, &result->run.inside)
        function->name = escape_to_utf8(arena, function->name);
    VEC_FOR (value, &result->counts.values) {
        value->name = escape_to_utf8(arena, value->name);
        value->filter = value->filter ? escape_to_utf8(arena, value->filter) : NULL;
    }
    VEC_FOR (region, &result->counts.regions) {
        if (escape_to_utf8(arena, region->name) != region->name)
            region->name = escape_for_terminal(arena, region->name);
        if (region->parent && escape_to_utf8(arena, region->parent) != region->parent)
            region->parent = escape_for_terminal(arena, region->parent);
    }
    result->counts.region_positions = (struct map){0};
    counts_index_regions(arena, &result->counts);
}

static void describe(struct machine *machine, const struct plan *plan,
                     const struct check_setup *setup, time_t started, struct result *result)
{
    struct arena *arena = machine->arena;
    const struct run_options *run = &setup->options.run;
    char **environment = variables_of_command(arena, run);
    const char *warning = result_is_simulated(result) ? variation_warning(arena, result)
                                                      : outliers_warning(arena, result);

    describe_host(machine, &setup->options, &result->run);
    describe_for_saving(machine, started, &result->run);
    describe_sets(arena, plan, result);
    if (arena->failed)
        return;
    result->run.options = setup->kept;
    result->run.variables = environment_names(arena, environment);
    libraries_find(arena, run->command[0], environment, &result->run);
    if (warning)
        VEC_ADD(arena, &result->run.warnings, warning);
    make_names_savable(arena, result);
}

static bool may_have_risen(struct arena *arena, const struct check_task *task,
                           const struct result *result)
{
    struct check_result trial = {.result = *result};
    struct error ignored;

    return check_judge(arena, task, &trial, &ignored) == 0 && trial.verdict != CHECK_PASS;
}

/* Runs the command again, to see how much of a rise comes from variables that are new. */
static int weigh_new_variables(struct runner *runner, const struct plan *plan,
                               struct measure_options options, struct check_task *task,
                               const struct result *result, struct error *error)
{
    struct arena *arena = runner->machine->arena;
    struct result *again = ARENA_NEW(arena, struct result);
    bool repeats = result_is_simulated(result) && !result_varies(result);

    if (!again)
        return ERROR_NO_MEMORY(error);
    if (!variables_double_new(arena, &task->baseline->run, &options.run) ||
        !may_have_risen(arena, task, result))
        return 0;
    options.series = (struct series_options){.runs = repeats ? 1 : result->runs};
    if (series_repeat(runner, plan, &options.run, &options.series, again, error) != OUTCOME_COUNTED)
        return -ECHILD;
    if (result_status(again) == result_status(result))
        task->with_more_variables = again;
    return 0;
}

int check_measure(struct runner *runner, const struct plan *plan, struct check_setup *setup,
                  struct check_result *checked, struct error *error)
{
    struct arena *arena = runner->machine->arena;
    struct check_task *task = &setup->task;
    struct measure_options options = setup->options;
    struct result *result = &checked->result;
    bool is_judged = task->baseline && !task->updates;
    struct fixed_time timed = {0};
    time_t started = time(NULL);
    int rc;

    if (is_judged)
        variables_stand_in_for_missing(arena, &task->baseline->run, &options.run);
    if ((rc = run_command(runner, plan, &options, task, result, error)) < 0 ||
        (rc = check_input(task, &result->run, error)) < 0 ||
        (rc = check_all_counted(arena, task, result, "this run", error)) < 0 ||
        (is_judged && (rc = weigh_new_variables(runner, plan, options, task, result, error)) < 0) ||
        (task->updates &&
         (rc = fixed_time_find(runner, plan, &options.run, task, result, &timed, error)) < 0))
        return rc;
    if (timed.share && (!plan->simulator.inside.count || options.run.per_call))
        return fixed_time_refuse(arena, &options.run, timed, error);
    if (timed.share) {
        setup->options.run.per_call = true;
        return check_measure(runner, plan, setup, checked, error);
    }
    describe(runner->machine, plan, setup, started, result);
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

static int accept_update(struct arena *arena, const struct check_task *task,
                         struct check_result *checked, struct error *error)
{
    string_vec names = limit_names_of(arena, &checked->result);
    struct error ignored;

    if (!task->baseline || check_accept(arena, task, &ignored) < 0 ||
        check_judge(arena, task, checked, &ignored) < 0)
        checked->comparisons.count = 0;
    checked->verdict = CHECK_PASS;
    checked->is_updated = true;
    /* The baseline keeps its limits, so a misspelt name would stay unnoticed for good. */
    return limits_check_names(&task->own_limits, &names, "this run", error);
}

int check_conclude(struct arena *arena, const struct check_task *task, struct check_result *checked,
                   struct error *error)
{
    int rc = 0;

    if (task->updates)
        rc = accept_update(arena, task, checked, error);
    else if (task->baseline)
        rc = check_judge(arena, task, checked, error);

    const char *command = escape_command(arena, &checked->result.run.command);
    VEC_FOR (c, &checked->comparisons)
        c->command = command;
    if (rc == 0 && task->baseline && !task->updates)
        check_explain(arena, task->baseline, checked);
    VEC_FOR (value, &checked->result.counts.values)
        functions_shorten(arena, value);
    return rc == 0 && arena->failed ? ERROR_NO_MEMORY(error) : rc;
}
