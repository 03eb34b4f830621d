#include <stdlib.h>
#include <string.h>

#include "cli/launch.h"
#include "inspect/simulator_programs.h"
#include "inspect/simulator_test.h"
#include "report/inspect.h"

enum { KEY_SELF_TEST = 0x200 };

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    if (key == KEY_SELF_TEST) {
        *(bool *)cli->own = true;
        return 0;
    }
    if (key == ARGP_KEY_ARG)
        return to_argp_error(
            ERROR(&cli->error, EINVAL, "doctor takes no argument, such as '%s'", text));
    return cli_default(key, state);
}

static const struct argp argp = {
    .parser = parse,
    .doc =
        "Probe what this machine can count, why not more, and how to fix that. It changes nothing.",
    .options =
        (const struct argp_option[]){
            {"self-test", KEY_SELF_TEST, NULL, 0,
             "Also count programs whose counts are known, and say which events are right", 0},
            {0}},
    .children = (const struct argp_child[]){{.argp = &cli_report_argp}, {0}},
};

int cli_doctor(struct cli *cli, int argc, char **argv)
{
    struct doctor_findings findings;
    struct report_buffer out;
    bool runs_self_test = false;

    if (argc == 4 && strcmp(argv[1], "--" KNOWN_PROGRAM_OPTION) == 0) {
        cli->exit_status = !simulator_program_run(argv[2], (unsigned)atoi(argv[3]));
        return 0;
    }

    int rc = cli_parse(cli, &argp, "doctor", &runs_self_test, argc, argv);

    if (rc < 0 || (rc = cli_open_report(cli, &out)) < 0)
        return rc;
    doctor_run(&cli->machine, runs_self_test, &findings);
    if (runs_self_test && !launch_runner(cli))
        return -EIO;
    if (runs_self_test)
        simulator_test_run(launch_runner(cli), &cli->machine, &findings.self_test);
    if (cli->format == FORMAT_JSON)
        doctor_json(&out, &findings);
    else
        doctor_text(&out, &findings);
    return destination_write(&cli->destination, &out, &cli->error);
}
