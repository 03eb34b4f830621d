#include <string.h>

#include "cli/launch.h"
#include "format/progress.h"
#include "process/executable.h"
#include "report/compare.h"
#include "run/compare_run.h"

enum {
    KEY_SHELL = 0x200,
    KEY_SHOW_OUTPUT,
    KEY_PREPARE,
    KEY_THRESHOLD,
    KEY_BUDGET,
    MAX_COMMANDS = 64
};

struct comparing {
    struct compare_result compared;
    struct compare_options options;
    struct launch launch;
    const char *prepare;
    bool has_shell;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct comparing *c = cli->own;
    size_t count = c->compared.commands.count;

    switch (key) {
    case KEY_SHELL:
        c->has_shell = true;
        return 0;
    case KEY_SHOW_OUTPUT:
        cli->options.run.is_silenced = false;
        return 0;
    case KEY_PREPARE:
        c->prepare = text;
        return 0;
    case KEY_THRESHOLD:
        return to_argp_error(
            option_percent(cli, "--threshold", option_word(cli, text), &c->compared.threshold));
    case KEY_BUDGET:
        return to_argp_error(option_time(cli, "--budget", text, false, &c->options.budget_ns));
    case ARGP_KEY_ARG:
        VEC_ADD(&cli->arena, &c->compared.commands, text);
        return 0;
    case ARGP_KEY_END:
        if (count >= 2 && count <= MAX_COMMANDS)
            return 0;
        return to_argp_error(ERROR(
            &cli->error, EINVAL,
            "name 2 to %d commands, each in quotes, as in: hwcount compare './old x' './new x'",
            MAX_COMMANDS));
    default:
        return cli_default(key, state);
    }
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "'COMMAND' 'COMMAND'...",
    .doc = "Run commands in shuffled rounds, and say how each differs from the first.\v"
           "Without -r, it runs until the intervals are tight or the budget is spent.",
    .options =
        (const struct argp_option[]){
            {"shell", KEY_SHELL, NULL, 0, "Give each command to sh -c", 0},
            {"show-output", KEY_SHOW_OUTPUT, NULL, 0, "Do not hide the commands' output", 0},
            {"prepare", KEY_PREPARE, "COMMAND", 0, "Run this, untimed, before each run", 0},
            {"threshold", KEY_THRESHOLD, "PERCENT", 0, "The least difference that matters (1%)", 0},
            {"budget", KEY_BUDGET, "MS", 0, "Start no round after this long (5000)", 0},
            {0},
        },
    .children = launch_judging_children,
};

static int to_command(struct cli *cli, struct comparing *c, const char *line, char ***command)
{
    string_vec words = {0};
    bool needs_shell = false;
    int rc = 0;

    if (c->has_shell) {
        VEC_ADD(&cli->arena, &words, "sh");
        VEC_ADD(&cli->arena, &words, "-c");
        VEC_ADD(&cli->arena, &words, line);
    } else {
        rc = command_split(&cli->arena, line, &words, &needs_shell, &cli->error);
    }
    if (needs_shell)
        VEC_ADD(&cli->arena, &c->compared.warnings,
                arena_printf(&cli->arena,
                             "no shell ran '%s', so its special characters were plain arguments; "
                             "use --shell if that was not meant",
                             line));
    if (!VEC_ADD(&cli->arena, &words, NULL))
        return ERROR_NO_MEMORY(&cli->error);
    *command = (char **)words.items;
    return rc;
}

static enum outcome run(struct cli *cli, struct comparing *c, struct result *last)
{
    struct measure_options wanted = cli->options;
    struct run_options options[MAX_COMMANDS];
    char **commands[MAX_COMMANDS] = {0};
    struct runner runner;
    int rc = c->prepare ? to_command(cli, c, c->prepare, &c->options.prepare) : 0;

    for (size_t i = 0; i < c->compared.commands.count && rc == 0; i++)
        rc = to_command(cli, c, c->compared.commands.items[i], &commands[i]);
    wanted.run.command = commands[0];
    if (rc != 0 || launch_plan(cli, &wanted, &c->launch) != 0)
        return OUTCOME_ERROR;
    c->options.series = c->launch.options.series;
    for (size_t i = 0; i < c->compared.commands.count; i++) {
        options[i] = c->launch.options.run;
        options[i].command = commands[i];
    }

    enum outcome outcome =
        outcome_of(runner_open(&runner, &cli->machine, cli->arguments, &cli->error));
    if (outcome == OUTCOME_COUNTED)
        outcome = compare_run(&runner, &c->launch.plan, options, &c->options, &c->compared, last,
                              &cli->error);
    if (outcome == OUTCOME_FAILED && wanted.run.is_silenced)
        error_hint(&cli->error, "--show-output shows what it says");
    progress_clear();
    runner_close(&runner);
    return outcome;
}

static int report(struct cli *cli, const struct launch *launch, struct compare_result *compared)
{
    struct report_buffer out;

    VEC_FOR (result, &compared->results) {
        launch_describe(cli, launch, result);
        VEC_FOR (warning, &result->run.warnings)
            strings_intern(&cli->arena, &compared->warnings, *warning);
    }

    int rc = cli_open_report(cli, &out);
    if (rc < 0)
        return rc;
    compare_report(&out, cli->format, compared);
    rc = destination_write(&cli->destination, &out, &cli->error);
    for (size_t i = 0; i < compared->results.count && rc == 0 && cli->exit_status != EXIT_TROUBLE;
         i++)
        rc = enforce_strict(cli, &compared->results.items[i]);
    return rc;
}

int cli_compare(struct cli *cli, int argc, char **argv)
{
    struct comparing c = {.compared.threshold = 0.01, .options.budget_ns = 5 * SECOND};
    struct result last = {0};

    cli->options.run.is_silenced = true;

    int rc = cli_parse(cli, &argp, "compare", &c, argc, argv);
    if (rc < 0)
        return rc;

    enum outcome outcome = run(cli, &c, &last);
    if (outcome != OUTCOME_COUNTED)
        return report_not_run(cli, outcome, &last);
    cli->exit_status = result_status(&last);
    return report(cli, &c.launch, &c.compared);
}
