/* `hwcount compare`. */
#include "report/compare.h"

#include <string.h>

#include "cli/compare_commands.h"
#include "cli/launch.h"
#include "format/progress.h"
#include "result/outliers.h"

enum {
    KEY_SHELL = 0x200,
    KEY_SHOW_OUTPUT,
    KEY_THRESHOLD,
    KEY_BUDGET,
    KEY_MAX_INCREASE,
    KEY_RUNS,
    KEY_REGIONS
};

struct comparing {
    struct compare_texts texts;
    struct compare_command commands[MAX_COMMANDS];
    int64_t budget_ns;
    struct launch launch;
    struct compare_result compared;
};

static void set_shell(struct compare_texts *texts, const char *shell)
{
    texts->forbids_shell = shell && name_equal(shell, "none");
    if (texts->forbids_shell)
        texts->shell = NULL;
    else
        texts->shell = shell && !name_equal(shell, "default") ? shell : "sh";
}

/* hyperfine's option takes two arguments, of which argp has taken only the first. */
static int add_parameter(struct cli *cli, struct compare_texts *texts, const char *name,
                         struct argp_state *state)
{
    if (state->next >= state->argc)
        return ERROR(&cli->error, EINVAL,
                     "--parameter-list takes a name and its values, as in: -L size 1,10,100");
    return compare_add_parameter(&cli->arena, texts, name, state->argv[state->next++], &cli->error);
}

static string_vec *list_for(struct compare_texts *texts, int key)
{
    switch (key) {
    case ARGP_KEY_ARG:
        return &texts->commands;
    case 'n':
        return &texts->names;
    case 'p':
        return &texts->prepares;
    case 's':
        return &texts->setups;
    case 'c':
        return &texts->cleanups;
    default:
        return NULL;
    }
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct comparing *c = cli->own;
    string_vec *list = list_for(&c->texts, key);

    if (list)
        return VEC_ADD(&cli->arena, list, text) ? 0 : ENOMEM;
    switch (key) {
    case KEY_SHELL:
    case 'N':
        set_shell(&c->texts, key == 'N' ? "none" : text);
        return 0;
    case KEY_SHOW_OUTPUT:
        cli->options.run.is_silenced = false;
        return 0;
    case KEY_REGIONS:
        return cli_take_option(cli, "regions", NULL);
    case 'i':
        return cli_take_option(cli, "ignore-failure", NULL);
    case 'L':
        return to_argp_error(add_parameter(cli, &c->texts, text, state));
    case KEY_RUNS:
        return cli_take_option(cli, "repeat", text);
    case 'w':
        return cli_take_option(cli, "warmup", text);
    case KEY_THRESHOLD:
        return to_argp_error(option_percent(&cli->arena, "--threshold",
                                            option_word(&cli->arena, text), &c->compared.threshold,
                                            &cli->error));
    case KEY_MAX_INCREASE:
        return cli_take_option(cli, "max-increase", text);
    case KEY_BUDGET:
        return to_argp_error(
            option_time(&cli->arena, "--budget", text, false, &c->budget_ns, &cli->error));
    default:
        return cli_default(key, state);
    }
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "'COMMAND'...",
    .doc = "Run commands in shuffled rounds, and say how each differs from the first.\v"
           "Without -r, it runs until the intervals are tight or the budget is spent.",
    .options =
        (const struct argp_option[]){
            {"shell", KEY_SHELL, "SHELL", OPTION_ARG_OPTIONAL,
             "Give each command to sh -c, or to SHELL -c", 0},
            {NULL, 'N', NULL, 0, "Use no shell, not even for --setup and --cleanup", 0},
            {"show-output", KEY_SHOW_OUTPUT, NULL, 0, "Do not hide the commands' output", 0},
            {"prepare", 'p', "COMMAND", 0,
             "Run this, untimed, before each run; give one, or one for each command", 0},
            {"setup", 's', "COMMAND", 0, "Run this before all the runs of each command", 0},
            {"cleanup", 'c', "COMMAND", 0, "Run this after all the runs of each command", 0},
            {"command-name", 'n', "NAME", 0, "What to call the next command", 0},
            {"parameter-list", 'L', "NAME VALUES", 0,
             "Make a command for each of the comma-separated VALUES, which replace {NAME}", 0},
            {"threshold", KEY_THRESHOLD, "PERCENT", 0, "The least difference that matters (1%)", 0},
            {"max-increase", KEY_MAX_INCREASE, "[EVENT=]PERCENT", 0,
             "Exit 1 if a later command exceeds the first by more, and 2 if that is unsure", 0},
            {"budget", KEY_BUDGET, "TIME", 0, "Start no round after this long (5s)", 0},
            {"regions", KEY_REGIONS, NULL, 0, "Also compare the regions that the commands mark", 0},
            {"runs", KEY_RUNS, "N", 0, "The same as -r", 0},
            {NULL, 'w', "N", 0, "The same as --warmup", 0},
            {NULL, 'i', NULL, 0, "The same as --ignore-failure", 0},
            {0},
        },
    .children = (const struct argp_child[]){{.argp = &cli_events_argp},
                                            {.argp = &cli_simulate_argp},
                                            {.argp = &cli_series_argp},
                                            {.argp = &cli_command_argp},
                                            {.argp = &cli_report_argp},
                                            {.argp = &cli_csv_argp},
                                            {.argp = &cli_markdown_argp},
                                            {.argp = &cli_export_argp},
                                            {0}},
};

/*
 * Most default events are too noisy to guard. So unless events were asked for, a limit without a
 * name is for the first row alone; and otherwise it is for them, and not for the time.
 */
static int choose_limits(struct cli *cli, struct comparing *c)
{
    const struct plan *plan = &c->launch.plan;
    bool is_timed = plan_pass_kind(plan, 0) == PASS_KERNEL;
    bool names_events = cli->options.request.list.specs.count;
    const struct limit *general = limits_find(&cli->options.limits, NULL);
    limit_vec *chosen = &c->compared.limits;
    string_vec names = {0};

    if (!cli->options.limits.count)
        return 0;
    if (c->compared.commands.count < 2)
        return ERROR(&cli->error, EINVAL, "--max-increase needs a second command to judge");
    if (is_timed)
        VEC_ADD(&cli->arena, &names, "elapsed");
    VEC_FOR (output, &plan->outputs)
        VEC_ADD(&cli->arena, &names, output->name);
    for (size_t i = 0; general && i < names.count; i++)
        if (names_events ? i >= is_timed : i == 0)
            VEC_ADD(&cli->arena, chosen,
                    (struct limit){word_of(names.items[i]), general->is_none, general->share});
    VEC_FOR (limit, &cli->options.limits)
        if (limit->name.text)
            VEC_ADD(&cli->arena, chosen, *limit);
    /* The names of regions are not known until the commands have run. */
    return cli->options.run.has_regions
               ? 0
               : limits_check_names(&cli->options.limits, &names, "the comparison", &cli->error);
}

static int prepare(struct cli *cli, struct comparing *c)
{
    struct measure_options wanted = cli->options;
    int rc = compare_make_commands(&cli->arena, &c->texts, c->commands, &c->compared, &cli->error);

    for (size_t i = 0; i < c->compared.commands.count && rc == 0; i++) {
        const struct compare_command *each = &c->commands[i];
        char **const all[] = {each->command, each->prepare, each->setup, each->cleanup};

        for (size_t j = 0; j < ARRAY_SIZE(all) && rc == 0; j++)
            rc = cli_protect_command(cli, all[j]);
    }
    wanted.run.command = c->commands[0].command;
    wanted.runs_other_commands = true;
    if (rc == 0)
        rc = launch_plan(cli, &wanted, &c->launch);
    return rc < 0 ? rc : choose_limits(cli, c);
}

static enum outcome run(struct cli *cli, struct comparing *c, struct result *last)
{
    const struct compare_options options = {.commands = c->commands,
                                            .run = c->launch.options.run,
                                            .series = c->launch.options.series,
                                            .budget_ns = c->budget_ns};
    struct runner *runner = launch_runner(cli);

    if (!runner)
        return OUTCOME_ERROR;

    enum outcome outcome =
        compare_run(runner, &c->launch.plan, &options, &c->compared, last, &cli->error);
    if (outcome == OUTCOME_FAILED && options.run.is_silenced)
        error_hint(&cli->error, "--show-output shows what it says, and -i goes on regardless");
    progress_clear();
    return outcome;
}

static void gather_warnings(struct cli *cli, struct comparing *c)
{
    struct compare_result *compared = &c->compared;
    struct arena *arena = &cli->arena;

    if (!compared->is_interleaved && compared->results.count > 1 &&
        result_has_time(compared->results.items, TIME_ELAPSED))
        VEC_ADD(arena, &compared->warnings,
                "with --setup or --cleanup the commands run one after another, so a drift in the "
                "machine's speed looks like a difference between them");
    for (size_t i = 0; i < compared->results.count; i++) {
        struct result *result = &compared->results.items[i];
        const char *outliers = outliers_warning(arena, result);

        launch_describe(cli, &c->launch, result);
        VEC_FOR (warning, &result->run.warnings)
            strings_intern(arena, &compared->warnings, *warning);
        if (outliers) {
            VEC_ADD(arena, &result->run.warnings, outliers);
            VEC_ADD(arena, &compared->warnings,
                    arena_printf(arena, "for '%s', %s", compared->names.items[i], outliers));
        }
    }
}

static void print_report(struct report_buffer *out, enum report_format format, const void *compared)
{
    compare_report(out, format, compared);
}

static void print_verdict(struct report_buffer *out, const void *compared)
{
    compare_print_verdict(out, compared, "hwcount: ");
}

/* Fails unless all that has a limit was counted, as a gate must never pass by accident. */
static int check_gate(struct cli *cli, struct comparing *c)
{
    const struct compare_result *compared = &c->compared;
    string_vec names = limit_names_of(&cli->arena, compared->results.items);
    int rc = limits_check_names(&cli->options.limits, &names, "the comparison", &cli->error);

    /* A command that crashes or gives up early does less work, and would pass. */
    for (size_t i = 1; i < compared->results.count && rc == 0; i++) {
        int status = result_status(&compared->results.items[i]);

        if (status && status != result_status(compared->results.items))
            rc =
                ERROR(&cli->error, ECHILD,
                      "'%s' ended with status %d, unlike the first command, so it cannot be judged",
                      compared->names.items[i], status);
    }
    VEC_FOR (each, &compared->comparisons)
        if (rc == 0 && !each->is_judged && !each->region &&
            limit_for(&compared->limits, NULL, each->event))
            rc = ERROR(&cli->error, ENODATA, "%s cannot be judged: %s", each->event,
                       reason_full_text(&cli->arena, each->reason));
    if (rc == 0 && !compared->is_judged)
        rc = ERROR(&cli->error, EINVAL, "no event has a limit, so there is nothing to judge");
    return rc;
}

static int conclude(struct cli *cli, struct comparing *c)
{
    int rc = cli->options.limits.count ? check_gate(cli, c) : 0;

    for (size_t i = 0; i < c->compared.results.count && rc == 0 && !cli->exit_status; i++)
        rc = enforce_strict(cli, &c->compared.results.items[i]);
    if (rc < 0 || cli->exit_status || !c->compared.is_judged)
        return rc;
    cli->exit_status = (int)c->compared.verdict;
    return cli_log_verdict(cli, print_verdict, &c->compared);
}

int cli_compare(struct cli *cli, int argc, char **argv)
{
    struct comparing c = {.compared.threshold = 0.01, .budget_ns = 5 * SECOND};
    struct result last = {0};

    cli->options.run.is_silenced = true;

    int rc = cli_parse(cli, &argp, "compare", &c, argc, argv);

    cli->options.run.times_in_full = c.compared.threshold < FINEST_SAMPLED_LIMIT ||
                                     limits_need_full_timing(&cli->options.limits);
    if (rc == 0)
        rc = prepare(cli, &c);
    if (rc != 0)
        return rc;

    enum outcome outcome = run(cli, &c, &last);
    if (c.compared.results.count && !cli->arena.failed) {
        gather_warnings(cli, &c);
        rc = cli_write_reports(cli, print_report, &c.compared);
    }
    if (rc < 0 || outcome == OUTCOME_COUNTED)
        return rc < 0 ? rc : conclude(cli, &c);
    if (c.compared.results.count && cli->runner->signals.stop_signal)
        cli->exit_status = result_status(&last);
    else
        rc = report_not_run(cli, outcome, &last);
    /* A command's own status of 1 or 2 would look like a verdict. */
    if (cli->options.limits.count)
        cli->exit_status = EXIT_TROUBLE;
    return rc;
}
