#include "cli/check_options.h"

#include <string.h>

#include "cli/arguments.h"
#include "cli/launch.h"
#include "cli/limit_option.h"
#include "cli/tracker_outputs.h"
#include "run/workers.h"

enum {
    KEY_BASELINE = 0x200,
    KEY_UPDATE,
    KEY_SUITE,
    KEY_DEFINE,
    KEY_JOBS,
    KEY_MAX_INCREASE,
    KEY_REGIONS
};

#define DEFAULT_LIMIT 0.02

static error_t parse_judging(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct check_options *options = cli->own;

    switch (key) {
    case KEY_MAX_INCREASE:
        return to_argp_error(option_limit(cli, text, &options->limits, options->first_limit_given));
    case KEY_REGIONS:
        cli->options.run.has_regions = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* The options of check's own that a line of a suite may have too. */
static const struct argp judging_argp = {
    .parser = parse_judging,
    .options =
        (const struct argp_option[]){
            {"max-increase", KEY_MAX_INCREASE, "[NAME=]PERCENT", 0,
             "The rise that an event or a region is allowed (2%), or 'none'; may be repeated", 0},
            {"regions", KEY_REGIONS, NULL, 0, "Also count the regions that the command marks", 0},
            {0},
        },
};

static int add_define(struct cli *cli, struct check_options *options, const char *text)
{
    size_t length = strcspn(text, "={}");
    struct substitution define = {arena_copy(&cli->arena, text, length), text + length + 1};

    if (!length || text[length] != '=')
        return ERROR_AT(&cli->error, word_of(text), "--define takes NAME=VALUE, not '%s'", text);
    VEC_FOR (other, &options->defines)
        if (strcmp(other->name, define.name) == 0 && strcmp(other->value, define.value) != 0)
            return ERROR(&cli->error, EINVAL, "--define gives '%s' two values", define.name);
    VEC_ADD(&cli->arena, &options->defines, define);
    return 0;
}

static int set_jobs(struct cli *cli, struct check_options *options, const char *text)
{
    uint64_t jobs = 0;
    int rc = option_count(cli, "--jobs", text, 1, MAX_WORKERS, &jobs);

    options->jobs = (size_t)jobs;
    return rc;
}

static int check_complete(struct cli *cli, const struct check_options *options)
{
    if (options->suite && !options->baseline)
        return ERROR(&cli->error, EINVAL,
                     "name a baseline, as in: hwcount check --suite %s --baseline base.json",
                     options->suite);
    if (!options->baseline || (!options->suite && !cli->options.run.command))
        return ERROR(
            &cli->error, EINVAL,
            "name a baseline and a command, as in: hwcount check --baseline base.json -- ./prog");
    if (!options->suite && (options->jobs || options->defines.count))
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
        options->suite = text;
        return 0;
    case KEY_DEFINE:
        return to_argp_error(add_define(cli, options, text));
    case KEY_JOBS:
        return to_argp_error(set_jobs(cli, options, text));
    case ARGP_KEY_ARG:
        if (!options->suite)
            return launch_take_command(cli, state);
        VEC_ADD(&cli->arena, &options->patterns, text);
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
    .children = (const struct argp_child[]){{.argp = &judging_argp},
                                            {.argp = &cli_events_argp},
                                            {.argp = &cli_simulate_argp},
                                            {.argp = &launch_argp},
                                            {.argp = &tracker_outputs_argp},
                                            {.argp = &cli_report_argp},
                                            {.argp = &cli_csv_argp},
                                            {.argp = &cli_markdown_argp},
                                            {0}},
};

int check_options_parse(struct cli *cli, int argc, char **argv, struct check_options *options)
{
    *options = (struct check_options){.first_limit_given = 1};
    VEC_ADD(&cli->arena, &options->limits, (struct limit){.share = DEFAULT_LIMIT});
    return cli_parse(cli, &argp, "check", options, argc, argv);
}

static const struct argp_child line_children[] = {{.argp = &judging_argp},
                                                  {.argp = &cli_events_argp},
                                                  {.argp = &cli_simulate_argp},
                                                  {.argp = &launch_argp},
                                                  {0}};

static error_t parse_line(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    (void)text;
    switch (key) {
    case ARGP_KEY_INIT:
        for (size_t i = 0; line_children[i].argp; i++)
            state->child_inputs[i] = cli;
        return 0;
    case ARGP_KEY_ARG:
        return launch_take_command(cli, state);
    case ARGP_KEY_ERROR:
        /* A parser that refused a value has already said why. */
        if (*cli->error.message)
            return 0;
        error_describe(&cli->error, (struct word){0},
                       "'%s' is not an option that a benchmark can have, or it lacks its value",
                       state->argv[state->next > 1 ? state->next - 1 : 1]);
        error_hint(&cli->error, "a line takes the options that say how to measure and to judge; "
                                "those for the baseline and the report go on the command line");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/*
 * The parsers change the items of these lists in place, and a line must not change them for others.
 */
static void copy_lists(struct cli *cli)
{
    string_vec settings = cli->options.run.user_environment;
    tag_vec tags = cli->tags;

    cli->options.run.user_environment = (string_vec){0};
    VEC_FOR (setting, &settings)
        VEC_ADD(&cli->arena, &cli->options.run.user_environment, *setting);
    cli->tags = (tag_vec){0};
    VEC_FOR (tag, &tags)
        VEC_ADD(&cli->arena, &cli->tags, *tag);
}

static int parse_words(struct cli *cli, const string_vec *words, struct check_options *options)
{
    static const struct argp line_argp = {.parser = parse_line, .children = line_children};
    int argc = (int)words->count - 1;
    char **argv = (char **)words->items;
    int rc = arguments_review(cli, &line_argp, "check", argc, argv);

    if (rc < 0)
        return rc;
    cli->error = (struct error){0};
    cli->own = options;
    cli->allows_repeated_options = true;

    error_t failure =
        argp_parse(&line_argp, argc, argv, ARGP_IN_ORDER | ARGP_NO_ERRS | ARGP_NO_HELP, NULL, cli);
    cli->allows_repeated_options = false;
    cli->own = NULL;
    if (!failure)
        return 0;
    return *cli->error.message ? -EINVAL : ERROR_NO_MEMORY(&cli->error);
}

int check_options_parse_line(struct cli *cli, const struct suite_line *line,
                             struct check_options *options)
{
    struct measure_options common = cli->options;
    size_t exports = cli->exports.count;
    string_vec words = {0};

    VEC_ADD(&cli->arena, &words, line->name);
    VEC_FOR (word, &line->words)
        VEC_ADD(&cli->arena, &words, *word);
    VEC_ADD(&cli->arena, &words, NULL);
    copy_lists(cli);
    if (cli->arena.failed)
        return ERROR_NO_MEMORY(&cli->error);
    /* A line's events replace those of the command line, where other lists add up. */
    cli->options.request = (struct request){0};
    options->first_limit_given = options->limits.count;

    int rc = parse_words(cli, &words, options);
    if (!cli->options.request.list.specs.count)
        cli->options.request = common.request;
    if (rc == 0 && cli->exports.count > exports)
        return ERROR(&cli->error, EINVAL,
                     "an export is of the whole suite; give it on the command line");
    if (rc == 0 && !cli->options.run.command)
        return ERROR(&cli->error, EINVAL, "'%s' has no command", line->name);
    return rc;
}
