#include "cli/check_steps.h"

#include <string.h>
#include <unistd.h>

#include "analyze/conditions.h"
#include "analyze/repeatable.h"
#include "base/map.h"
#include "format/escape.h"
#include "format/progress.h"
#include "process/environment.h"
#include "report/comparison.h"
#include "result/outliers.h"
#include "run/check_run.h"
#include "run/libraries.h"
#include "sys/simulator.h"

struct check_task check_task_of(const struct cli *cli, const struct check_options *options,
                                const struct result *baseline)
{
    return (struct check_task){.baseline = baseline,
                               .limits = options->limits,
                               .updates = options->updates,
                               .ignores_failure = cli->options.run.ignores_failure,
                               .runs = cli->options.series.runs};
}

/* The baseline's settings come first, so that the user's setting of the same name replaces one. */
static string_vec merge_settings(struct arena *arena, const string_vec *old,
                                 const string_vec *given)
{
    string_vec merged = {0};

    VEC_FOR (setting, old) {
        bool is_replaced = false;

        VEC_FOR (other, given)
            is_replaced |= setting_has_name(*other, *setting);
        if (!is_replaced)
            VEC_ADD(arena, &merged, *setting);
    }
    VEC_FOR (setting, given)
        VEC_ADD(arena, &merged, *setting);
    return merged;
}

/* What the user gives goes first. If that changes what a value means, check_judge() objects. */
static void follow_counting(struct measure_options *wanted, const struct result *baseline)
{
    bool is_simulated = false;

    VEC_FOR (value, &baseline->counts.values)
        is_simulated |= source_is_simulator(value->source);
    if (wanted->simulate == SIMULATE_AUTO)
        wanted->simulate = is_simulated ? SIMULATE_ALWAYS : SIMULATE_NEVER;
    if (!wanted->simulator.cache_model)
        wanted->simulator.cache_model = baseline->run.cache_model;
    wanted->simulator.has_native_cpu |= texts_equal(baseline->run.engine.cpu, "native");
    wanted->run.in_passes |= baseline->passes > 0;
    if (wanted->simulate != SIMULATE_ALWAYS) {
        wanted->run.no_inherit = baseline->no_inherit;
        wanted->run.delay_ns = baseline->delay_ns;
    }
}

static void follow_inside(struct arena *arena, string_vec *names, const struct result *baseline)
{
    if (names->count)
        return;
    *names = (string_vec){0};
    VEC_FOR (function, &baseline->run.inside)
        VEC_ADD(arena, names, function->name);
}

int check_choose_options(struct cli *cli, const struct check_options *options,
                         const struct result *followed, struct measure_options *wanted)
{
    struct arena *arena = &cli->arena;
    bool names_events = cli->options.request.list.specs.count;

    *wanted = cli->options;
    if (!wanted->has_chosen_stable)
        wanted->run.stability = followed ? followed->run.stability : STABILITY_SAFE;
    if (followed) {
        wanted->run.has_regions |= followed->counts.has_regions;
        wanted->run.user_environment =
            merge_settings(arena, &followed->run.environment, &wanted->run.user_environment);
        if (!wanted->run.input)
            wanted->run.input = followed->run.input;
    }
    /* A new baseline with other events may well need another way of counting them. */
    if (followed && !(names_events && options->updates)) {
        follow_counting(wanted, followed);
        follow_inside(arena, &wanted->simulator.inside, followed);
    }
    if (names_events)
        return 0;
    if (followed)
        return check_request(arena, followed, &wanted->request, &cli->error);
    /* A suite's baseline is shared between machines, of which only some have a PMU. */
    if (options->suite && wanted->simulate == SIMULATE_AUTO && simulator_find(arena))
        wanted->simulate = SIMULATE_ALWAYS;
    /* Of the usual default events, most vary too much to guard anything. */
    return request_add_events(arena, &wanted->request, "instructions:u", &cli->error);
}

int check_accept_baseline(struct cli *cli, const struct check_task *task)
{
    if (!task->baseline || task->updates)
        return 0;

    int rc = check_accept(&cli->arena, task, &cli->error);
    if (rc < 0 || cli->options.request.list.specs.count)
        return rc;
    return check_all_counted(&cli->arena, task->baseline, "the baseline", &task->limits,
                             &cli->error);
}

static int refuse_failed_run(struct cli *cli, struct exit_info exit)
{
    const char *what = "was interrupted";

    if (exit.timed_out)
        what = "ran into --timeout";
    else if (exit.signal)
        what = arena_printf(&cli->arena, "was killed by signal %d (%s)", exit.signal,
                            strsignal(exit.signal));
    else if (exit.code)
        what = arena_printf(&cli->arena, "failed with status %d", exit.code);
    return ERROR(&cli->error, ECHILD, "the command %s, so it cannot be judged", what);
}

/*
 * A baseline is committed, so it holds one digest of all the variables and none of their values.
 * The sum does not depend on their order. A shell changes the two that are left out by itself.
 */
static const char *digest_of(struct arena *arena, char **environment)
{
    uint64_t sum = 0;

    for (char **variable = environment; variable && *variable; variable++)
        if (strncmp(*variable, "_=", 2) != 0 && strncmp(*variable, "OLDPWD=", 7) != 0)
            sum += map_hash(*variable, strlen(*variable));
    /* Sixteen bits are enough to notice a change, and too few to search for a secret with. */
    return arena_printf(arena, "%04x", (unsigned)((sum ^ sum >> 16 ^ sum >> 32) & 0xffff));
}

static void describe(struct cli *cli, const struct launch *launch, struct result *result)
{
    const struct run_options *run = &launch->options.run;
    string_vec changes = environment_of_user(&cli->arena, &run->user_environment, run->stability, run->command);
    char **environment = environment_apply(&cli->arena, &changes, run->stability);
    const char *warning = result_is_simulated(result) ? variation_warning(&cli->arena, result)
                                                      : outliers_warning(&cli->arena, result);

    launch_describe(cli, launch, result);
    if (cli->arena.failed)
        return;
    if (!run->stability)
        result->run.environment_digest = digest_of(&cli->arena, environment);
    libraries_find(&cli->arena, run->command[0], environment, &result->run);
    if (warning)
        VEC_ADD(&cli->arena, &result->run.warnings, warning);
}

static int run_command(struct cli *cli, const struct launch *launch, const struct check_task *task,
                       struct result *result)
{
    struct runner *runner = launch_runner(cli);

    if (!runner)
        return -ECHILD;

    enum outcome outcome =
        check_run(runner, &launch->plan, &launch->options, task, result, &cli->error);
    progress_clear();
    if (outcome == OUTCOME_FAILED)
        return refuse_failed_run(cli, result->run.exit);
    if (outcome == OUTCOME_COUNTED)
        return 0;
    if (outcome != OUTCOME_REFUSED)
        return -ECHILD;
    return report_not_run(cli, outcome, result);
}

/* When a baseline is replaced, its figures are shown where they can be, but decide nothing. */
static void judge_for_update(struct cli *cli, const struct check_task *task,
                             struct check_result *checked)
{
    struct error ignored;

    if (!task->baseline || check_accept(&cli->arena, task, &ignored) < 0 ||
        check_judge(&cli->arena, task, checked, &ignored) < 0)
        checked->comparisons.count = 0;
    checked->verdict = CHECK_PASS;
    checked->is_updated = true;
}

int check_measure(struct cli *cli, const struct launch *launch, const struct check_task *task,
                  struct check_result *checked)
{
    struct result *result = &checked->result;
    int rc = run_command(cli, launch, task, result);

    if (rc < 0 || cli->exit_status)
        return rc;
    describe(cli, launch, result);
    rc = check_all_counted(&cli->arena, result, "this run", &task->limits, &cli->error);
    if (rc == 0)
        rc = enforce_strict(cli, result);
    if (rc < 0 || cli->exit_status)
        return rc;
    if (task->updates)
        judge_for_update(cli, task, checked);
    else if (task->baseline)
        rc = check_judge(&cli->arena, task, checked, &cli->error);
    VEC_FOR (c, &checked->comparisons)
        c->command = escape_command(&cli->arena, &result->run.command);
    VEC_FOR (value, &result->counts.values)
        functions_shorten(&cli->arena, value);
    return rc == 0 && cli->arena.failed ? ERROR_NO_MEMORY(&cli->error) : rc;
}

static void warn_of_comparisons(struct arena *arena, const struct check_task *task,
                                const struct check_result *checked, string_vec *warnings)
{
    VEC_FOR (c, &checked->comparisons) {
        struct value before = result_value(task->baseline, c->region, c->event);

        if (c->check != CHECK_PASS && unit_is_time(c->unit))
            strings_intern(arena, warnings,
                           "times drift with the state of the machine, which the interval cannot "
                           "see; guard instructions, or use 'hwcount compare'");
        if (c->threshold > 0 && !task->updates &&
            c->threshold == engine_tolerance(task->baseline, &before, &checked->result))
            VEC_ADD(arena, warnings,
                    arena_printf(arena,
                                 "engines differ a little in %s, so the limit for %s is raised to "
                                 "%.3g%%; --update ends that",
                                 before.source == SOURCE_MODELLED ? "what their models see"
                                                                  : "what they count",
                                 comparison_label(arena, c->event, c->region), 100 * c->threshold));
        if (c->check == CHECK_REGRESSION && !task->updates && !before.functions.count &&
            !c->region && source_is_simulator(before.source))
            strings_intern(arena, warnings,
                           "the baseline has no functions' counts to name a cause by; one that is "
                           "made with --update has them");
    }
    VEC_FOR (region, &checked->result.counts.regions)
        if (!task->updates && !result_region(task->baseline, region->name))
            VEC_ADD(arena, warnings,
                    arena_printf(arena, "region '%s' is not in the baseline, and was not judged",
                                 region->name));
}

void check_add_warnings(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, bool compares_commands)
{
    const struct result *baseline = task->baseline;
    struct result *result = &checked->result;
    string_vec *warnings = &result->run.warnings;

    if (!checked->comparisons.count)
        return;
    VEC_FOR (warning, &baseline->run.warnings)
        if (!task->updates && !name_find(warnings, *warning))
            VEC_ADD(arena, warnings, arena_join(arena, "in the baseline", ": ", *warning));
    if (compares_commands && !lists_equal(&baseline->run.command, &result->run.command))
        VEC_ADD(arena, warnings,
                arena_printf(arena, "the baseline is of another command: %s",
                             escape_command(arena, &baseline->run.command)));
    warn_of_other_conditions(arena, baseline, "the baseline", result, warnings);
    warn_of_comparisons(arena, task, checked, warnings);
    changes_warn_if_unnamed(arena, &checked->causes, warnings);
}

int check_open_baseline(struct cli *cli, const struct check_options *options,
                        struct destination *file)
{
    const char *literal = "";

    if (!options->updates)
        return cli_protect_input(cli, options->baseline);
    for (const char *at = options->baseline; *at; at++)
        literal = arena_printf(&cli->arena, *at == '%' ? "%s%c%%" : "%s%c", literal, *at);
    return cli_open_output(cli, file, literal, true);
}

int check_log_verdict(struct cli *cli, report_printer *print, const void *subject)
{
    struct destination errors;
    struct report_buffer out;

    if (cli->destination.fd == STDERR_FILENO)
        return 0;
    if (destination_open(&errors, &cli->arena, NULL, STDERR_FILENO, false, &cli->error) < 0 ||
        !report_open(&out, &cli->arena, errors.terminal))
        return ERROR_NO_MEMORY(&cli->error);
    print(&out, FORMAT_TEXT, subject);
    /* The verdict stands even if standard error is closed. */
    destination_write(&errors, &out, &cli->error);
    return 0;
}
