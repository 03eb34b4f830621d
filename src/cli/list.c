#include <string.h>

#include "cli/cli.h"
#include "cli/table_options.h"
#include "event/complete.h"
#include "report/inspect.h"

enum { KEY_AVAILABLE = 0x200, KEY_FAMILY, KEY_COMPLETE, LONGEST_PATTERN = 1024 };

struct listing_options {
    struct listing_filter filter;
    const char *typed; /* The text of --complete, or NULL. */
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct listing_options *options = cli->own;
    struct listing_filter *filter = &options->filter;

    switch (key) {
    case KEY_AVAILABLE:
        filter->only_available = true;
        return 0;
    case KEY_FAMILY:
        filter->family = word_slice(&cli->arena, word_of(text), 0, strlen(text)).text;
        return 0;
    case KEY_COMPLETE:
        options->typed = text;
        return 0;
    case ARGP_KEY_ARG:
        filter->pattern = arena_join(&cli->arena, filter->pattern, " ", text);
        if (strlen(filter->pattern) > LONGEST_PATTERN)
            return to_argp_error(ERROR(&cli->error, E2BIG,
                                       "the pattern is too long: the limit is %d bytes",
                                       LONGEST_PATTERN));
        return 0;
    case ARGP_KEY_END:
        if (options->typed &&
            (filter->pattern || filter->family || filter->only_available || cli->format))
            return to_argp_error(
                ERROR(&cli->error, EINVAL,
                      "--complete cannot go with a pattern, --family, --available or --json"));
        return 0;
    default:
        return cli_default(key, state);
    }
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "[PATTERN...]",
    .doc = "Find events, and see which can be counted here.\v"
           "Each word of PATTERN must occur in an event's names, description or masks; * and ? are "
           "wild. Tracepoints are shown only for a PATTERN, or with --family tracepoint.",
    .options =
        (const struct argp_option[]){
            {"available", KEY_AVAILABLE, NULL, 0, "Only what can be counted here", 0},
            {"family", KEY_FAMILY, "F", 0,
             "Only one family: software, process, generic, p4, merced, l2unit, preset, metric, "
             "topdown, sim, native, vendor, sysfs or tracepoint",
             0},
            {"complete", KEY_COMPLETE, "TEXT", 0,
             "Print each way to finish an event list, for a shell", 0},
            {0},
        },
    .children = (const struct argp_child[]){{.argp = &cli_event_files_argp},
                                            {.argp = &cli_simulate_argp},
                                            {.argp = &cli_report_argp},
                                            {0}},
};

static int complete(struct cli *cli, const char *typed)
{
    string_vec offers = complete_events(&cli->machine, typed);
    struct report_buffer out;
    int rc = cli_open_report(cli, &out);

    if (rc < 0)
        return rc;
    VEC_FOR (offer, &offers)
        report_line(&out, STYLE_PLAIN, *offer);
    return destination_write(&cli->destination, &out, &cli->error);
}

int cli_list(struct cli *cli, int argc, char **argv)
{
    struct listing_options options = {0};
    struct listing listing;
    struct report_buffer out;
    int rc = cli_parse(cli, &argp, "list", &options, argc, argv);

    if (rc < 0)
        return rc;
    if (options.typed)
        return complete(cli, options.typed);
    options.filter.simulate = cli->options.simulate;
    options.filter.simulator = cli->options.simulator;
    if ((rc = list_events(&cli->machine, &options.filter, &listing, &cli->error)) < 0 ||
        (rc = cli_open_report(cli, &out)) < 0)
        return rc;
    if (cli->format == FORMAT_JSON)
        list_json(&out, &listing);
    else
        list_text(&out, &listing, options.filter.pattern);
    return destination_write(&cli->destination, &out, &cli->error);
}
