#include "cli/check_options.h"

#include <string.h>

#include "cli/launch.h"
#include "cli/tracker_outputs.h"

enum { KEY_BASELINE = 0x200, KEY_UPDATE, KEY_SUITE, KEY_DEFINE, KEY_JOBS };

static int add_define(struct cli *cli, struct check_options *options, const char *text)
{
    size_t length = strcspn(text, "={}");
    struct substitution define = {word_slice(&cli->arena, word_of(text), 0, length).text,
                                  text + length + 1};

    if (!*define.name || text[length] != '=')
        return ERROR_AT(&cli->error, word_of(text), "--define takes NAME=VALUE, not '%s'", text);
    VEC_FOR (other, &options->suite.defines)
        if (strcmp(other->name, define.name) == 0)
            return strcmp(other->value, define.value) == 0
                       ? 0
                       : ERROR(&cli->error, EINVAL, "--define gives '%s' two values", define.name);
    VEC_ADD(&cli->arena, &options->suite.defines, define);
    return 0;
}

static int set_jobs(struct cli *cli, struct check_options *options, const char *text)
{
    uint64_t jobs = 0;
    int rc = option_count(&cli->arena, "--jobs", text, 1, MAX_WORKERS, &jobs, &cli->error);

    options->suite.jobs = (size_t)jobs;
    return rc;
}

static int check_complete(struct cli *cli, const struct check_options *options)
{
    if (options->suite.path && !options->baseline)
        return ERROR(&cli->error, EINVAL,
                     "name a baseline, as in: hwcount check --suite %s --baseline base.json",
                     options->suite.path);
    if (!options->baseline || (!options->suite.path && !cli->options.run.command))
        return ERROR(
            &cli->error, EINVAL,
            "name a baseline and a command, as in: hwcount check --baseline base.json -- ./prog");
    if (!options->suite.path && (options->suite.jobs || options->suite.defines.count))
        return ERROR(&cli->error, EINVAL, "--jobs and --define need --suite");
    if (options->updates && strcmp(options->baseline, "-") == 0)
        return ERROR(&cli->error, EINVAL, "--update needs a file for its baseline");
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct check_options *options = cli->own;

    switch (key) {
    case KEY_BASELINE:
        options->baseline = text;
        return 0;
    case KEY_UPDATE:
        options->updates = true;
        return 0;
    case KEY_SUITE:
        options->suite.path = text;
        return 0;
    case KEY_DEFINE:
        return to_argp_error(add_define(cli, options, text));
    case KEY_JOBS:
        return to_argp_error(set_jobs(cli, options, text));
    case ARGP_KEY_ARG:
        if (!options->suite.path)
            return launch_take_command(cli, state);
        VEC_ADD(&cli->arena, &options->suite.patterns, text);
        return 0;
    case ARGP_KEY_END:
        return to_argp_error(check_complete(cli, options));
    default:
        return cli_default(key, state);
    }
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "--baseline FILE [--] COMMAND [ARG...]\n--suite FILE --baseline FILE [NAME...]",
    .doc = "Measure a command, or each of a suite, as its baseline was measured, and judge whether "
           "anything rose.\v"
           "The exit status is 0 for a pass, 1 for a regression, 2 if that is inconclusive, and "
           "125 if it cannot be judged.",
    .options =
        (const struct argp_option[]){
            {"baseline", KEY_BASELINE, "FILE", 0, "A result saved with --update or with --json", 0},
            {"update", KEY_UPDATE, NULL, 0, "Replace the baseline, or make it", 0},
            {"suite", KEY_SUITE, "FILE", 0,
             "Benchmarks, one a line: a name, then any options, then -- and a command", 0},
            {"define", KEY_DEFINE, "NAME=VALUE", 0, "Replace {NAME} in the suite", 0},
            {"jobs", KEY_JOBS, "N", 0, "Run up to N simulated benchmarks at once", 0},
            {0},
        },
    .children = (const struct argp_child[]){{.argp = &cli_verdict_argp},
                                            {.argp = &cli_events_argp},
                                            {.argp = &cli_simulate_argp},
                                            {.argp = &cli_series_argp},
                                            {.argp = &cli_command_argp},
                                            {.argp = &tracker_outputs_argp},
                                            {.argp = &cli_report_argp},
                                            {.argp = &cli_csv_argp},
                                            {.argp = &cli_markdown_argp},
                                            {.argp = &cli_export_argp},
                                            {0}},
};

int check_options_parse(struct cli *cli, int argc, char **argv, struct check_options *options)
{
    *options = (struct check_options){0};

    int rc = cli_parse(cli, &argp, "check", options, argc, argv);
    options->suite.options = cli->given;
    options->suite.limits = cli->options.limits;
    return rc;
}
