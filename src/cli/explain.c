#include "cli/table_options.h"
#include "report/inspect.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    if (key == ARGP_KEY_ARG)
        return to_argp_error(
            request_add_events(&cli->arena, &cli->options.request, text, &cli->error));
    if (key == ARGP_KEY_END && !cli->options.request.list.specs.count)
        return to_argp_error(
            ERROR(&cli->error, EINVAL, "name an event, as in 'hwcount explain cycles'"));
    return cli_default(key, state);
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "EVENT...",
    .doc = "Show what each name encodes to, and how it would be counted here.",
    .children = (const struct argp_child[]){{.argp = &cli_events_argp},
                                            {.argp = &cli_simulate_argp},
                                            {.argp = &cli_report_argp},
                                            {0}},
};

int cli_explain(struct cli *cli, int argc, char **argv)
{
    struct explanations explanations;
    struct report_buffer out;
    int rc = cli_parse(cli, &argp, "explain", NULL, argc, argv);

    if (rc < 0 ||
        (rc = explain_events(&cli->machine, &cli->options.request, cli->options.simulate,
                             cli->options.simulator, &explanations, &cli->error)) < 0 ||
        (rc = cli_open_report(cli, &out)) < 0)
        return rc;
    if (cli->format == FORMAT_JSON)
        explain_json(&out, &explanations);
    else
        explain_text(&out, &explanations);
    return destination_write(&cli->destination, &out, &cli->error);
}
