#include "cli/cli.h"
#include "report/inspect.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    if (key == ARGP_KEY_ARG)
        return to_argp_error(
            ERROR(&cli->error, EINVAL, "doctor takes no argument, such as '%s'", text));
    return cli_default(key, state);
}

static const struct argp argp = {
    .parser = parse,
    .doc =
        "Probe what this machine can count, why not more, and how to fix that. It changes nothing.",
    .children = (const struct argp_child[]){{.argp = &cli_report_argp}, {0}},
};

int cli_doctor(struct cli *cli, int argc, char **argv)
{
    struct doctor_findings findings;
    struct report_buffer out;
    int rc = cli_parse(cli, &argp, "doctor", NULL, argc, argv);

    if (rc < 0 || (rc = cli_open_report(cli, &out)) < 0)
        return rc;
    doctor_run(&cli->machine, &findings);
    if (cli->format == FORMAT_JSON)
        doctor_json(&out, &findings);
    else
        doctor_text(&out, &findings);
    return destination_write(&cli->destination, &out, &cli->error);
}
