/* The options that say what to count. */
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/event_options.h"

enum { KEY_METRIC = 0x100, KEY_TOPDOWN, KEY_FILTER, KEY_EVENT_FILES };

static error_t parse_names(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    if (key == KEY_FILTER)
        return to_argp_error(
            request_add_filter(&cli->arena, &cli->options.request, text, &cli->error));
    if (key != KEY_EVENT_FILES)
        return ARGP_ERR_UNKNOWN;
    if (access(text, R_OK) < 0)
        return to_argp_error(
            ERROR(&cli->error, EINVAL, "--event-files: cannot read %s: %s", text, strerror(errno)));
    cli->machine.event_files = text;
    return 0;
}

#define EVENT_FILES_OPTION                                                                         \
    {                                                                                              \
        "event-files", KEY_EVENT_FILES, "DIR", 0,                                                  \
            "Take more event names from the vendor's files in DIR", 0                              \
    }

const struct argp cli_event_files_argp = {
    .parser = parse_names,
    .options = (const struct argp_option[]){EVENT_FILES_OPTION, {0}},
};

const struct argp cli_event_names_argp = {
    .parser = parse_names,
    .options =
        (const struct argp_option[]){
            {"filter", KEY_FILTER, "EXPR", 0,
             "Only those hits of the tracepoints before it for which EXPR holds", 0},
            EVENT_FILES_OPTION,
            {0},
        },
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    switch (key) {
    case 'e':
        return to_argp_error(
            request_add_events(&cli->arena, &cli->options.request, text, &cli->error));
    case 'M':
        return to_argp_error(
            request_add_sets(&cli->arena, &cli->options.request, text, &cli->error));
    case KEY_TOPDOWN:
        return to_argp_error(
            request_add_sets(&cli->arena, &cli->options.request, "topdown", &cli->error));
    case 'd':
        cli->options.request.detail++;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = cli;
        return 0;
    case KEY_METRIC:
        return to_argp_error(
            request_add_metric(&cli->arena, &cli->options.request, text, &cli->error));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp cli_events_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"event", 'e', "LIST", 0, "Events, separated by commas; may be repeated", 0},
            {"metrics", 'M', "SET", 0,
             "A set of metrics: ipc, branch, cache, tlb, flops, os, topdown or topdown2", 0},
            {"topdown", KEY_TOPDOWN, NULL, 0, "Show where the core's time goes, as -M topdown", 0},
            {"detailed", 'd', NULL, 0,
             "Add cache events; twice for TLBs too, thrice for prefetches", 0},
            {"metric", KEY_METRIC, "NAME=FORMULA", 0,
             "A metric of your own, with spaces around + - * /", 0},
            {0},
        },
    .children = (const struct argp_child[]){{.argp = &cli_event_names_argp}, {0}},
};
