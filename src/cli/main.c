#include <fcntl.h>
#include <poll.h>
#include <string.h>

#include "base/suggest.h"
#include "cli/other_tools.h"
#include "cli/outputs.h"
#include "cli/table_options.h"
#include "format/print_error.h"
#include "process/executable.h"

const char *argp_program_version = "hwcount " HWCOUNT_VERSION;

static const struct {
    const char *name;
    subcommand *run;
} subcommands[] = {
    {"stat", cli_stat},     {"list", cli_list},       {"explain", cli_explain},
    {"doctor", cli_doctor}, {"compare", cli_compare}, {"check", cli_check},
    {"record", cli_record}, {"report", cli_report},
};

/*
 * A counter must not land on a standard descriptor that is closed. What takes its place cannot be
 * read or written, and closes on exec, so that the command finds it closed too.
 */
static void fill_standard_descriptors(void)
{
    struct pollfd standard[] = {{.fd = 0}, {.fd = 1}, {.fd = 2}};

    poll(standard, ARRAY_SIZE(standard), 0);
    for (size_t i = 0; i < ARRAY_SIZE(standard); i++)
        if (standard[i].revents & POLLNVAL)
            open("/", O_PATH | O_CLOEXEC);
}

static int dispatch(struct cli *cli, int argc, char **argv)
{
    struct suggestions near = {.typed = argv[1]};

    for (size_t i = 0; i < ARRAY_SIZE(subcommands) && argc > 1 && *argv[1] != '-'; i++) {
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return subcommands[i].run(cli, argc - 1, argv + 1);
        suggest_consider(&near, subcommands[i].name);
    }
    const char *advice = argc > 1 ? other_tools_subcommand(argv[1]) : NULL;
    if (advice && !executable_find(&cli->arena, argv[1])) {
        print_notice("'%s' is neither a subcommand nor a program; %s", argv[1], advice);
        cli->exit_status = EXIT_NOT_FOUND;
        return 0;
    }
    if (suggest_is_typo(&near) && !executable_find(&cli->arena, argv[1])) {
        int rc = ERROR_AT(&cli->error, word_of(argv[1]),
                          "'%s' is neither a subcommand nor a program", argv[1]);

        suggest_hint(&near, &cli->error);
        return rc;
    }
    return cli_stat(cli, argc, argv);
}

static void fail(struct cli *cli)
{
    print_error(&cli->error);
    cli->exit_status = EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    struct cli cli = {
        .machine.arena = &cli.arena, .arguments = argv, .options.simulate = SIMULATE_AUTO};

    if (argc < 1)
        return EXIT_TROUBLE;
    fill_standard_descriptors();
    table_options_prepare();

    if (dispatch(&cli, argc, argv) < 0)
        fail(&cli);
    if (cli_close_destinations(&cli) < 0 && cli.exit_status != EXIT_TROUBLE)
        fail(&cli);

    bool was_interrupted = cli.runner && runner_close(cli.runner);
    arena_free(&cli.arena);
    if (was_interrupted)
        signals_die_of_interrupt();
    return cli.exit_status;
}
