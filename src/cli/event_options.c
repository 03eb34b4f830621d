/* The options that say what to count. */
#include "cli/cli.h"

enum { KEY_METRIC = 0x100 };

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
            {"metrics", 'M', "SET", 0, "A set of metrics: ipc, branch, cache, tlb, flops or os", 0},
            {"metric", KEY_METRIC, "NAME=FORMULA", 0,
             "A metric of your own, with spaces around + - * /", 0},
            {0},
        },
};
