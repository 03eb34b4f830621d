/* What the subcommands share. */
#pragma once

#include <argp.h>

#include "event/request.h"
#include "plan/plan.h"
#include "report/destination.h"
#include "sys/machine.h"

enum { EXIT_TIMED_OUT = 124, EXIT_TROUBLE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

enum report_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };

struct cli {
    struct arena arena;
    struct machine machine;
    struct error error;
    char **arguments; /* all of them */

    enum report_format format;
    const char *output;
    struct request request;
    enum simulate simulate;
    const char *cache_model;
    struct destination destination;
    void *own; /* the subcommand's options */
};

/* Each returns an exit status, or a negative errno with cli->error filled in. */
typedef int subcommand(struct cli *cli, int argc, char **argv);
subcommand cli_stat, cli_list, cli_explain, cli_doctor;

/* Children for a subcommand's argp. Every parser's input is the struct cli. */
extern const struct argp cli_report_argp;   /* --json and -o */
extern const struct argp cli_events_argp;   /* -e, -M and --metric */
extern const struct argp cli_simulate_argp; /* --simulate and --cache-model */

/* A parser returns this for a negative errno; cli_parse() turns it back. */
static inline error_t cli_verdict(int rc)
{
    return rc < 0 ? ECANCELED : 0;
}

/* For a subcommand's parser: what to do with a key that is not its own. */
error_t cli_default(int key, struct argp_state *state);

/* `name` is the subcommand's, for the usage line; NULL for none. */
int cli_parse(struct cli *cli, const struct argp *argp, const char *name, int argc, char **argv);

int cli_set_format(struct cli *cli, enum report_format format);

/* Says on standard error that the plan is simulated, if the user did not ask for that. */
void cli_announce_simulation(const struct cli *cli, const struct plan *plan);

/* Opens the destination of a subcommand that launches nothing, and a page for it. */
int cli_open_page(struct cli *cli, struct page *page);
