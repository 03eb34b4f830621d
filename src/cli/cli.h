/* What the subcommands share. */
#pragma once

#include <argp.h>

#include "event/request.h"
#include "format/destination.h"
#include "run/series.h"
#include "sys/machine.h"

enum { EXIT_TROUBLE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

enum { OUTPUT_FOLDED, OUTPUT_FLAMEGRAPH, PROFILE_OUTPUTS };

struct profile_outputs {
    uint64_t top;
    const char *names[PROFILE_OUTPUTS]; /* NULL for one that is not wanted */
    struct destination files[PROFILE_OUTPUTS];
};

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
    struct run_options run;
    struct series_options series;
    bool needs_counters; /* rusage is no stand-in */
    struct profile_outputs profile_outputs;
    struct destination destination;
    void *own; /* the subcommand's options */
};

/* Each returns an exit status, or a negative errno with cli->error filled in. */
typedef int subcommand(struct cli *cli, int argc, char **argv);
subcommand cli_stat, cli_list, cli_explain, cli_doctor, cli_compare, cli_check, cli_record,
    cli_report;

/* Children for a subcommand's argp. Every parser's input is the struct cli. */
extern const struct argp cli_report_argp; /* --json and -o */
extern const struct argp cli_csv_argp, cli_markdown_argp;
extern const struct argp cli_events_argp;   /* -e, -M and --metric */
extern const struct argp cli_simulate_argp; /* --simulate and --cache-model */

/* A parser returns this for a negative errno; cli_parse() turns it back. */
static inline error_t to_argp_error(int rc)
{
    return rc < 0 ? ECANCELED : 0;
}

/* For a subcommand's parser: what to do with a key that is not its own. */
error_t cli_default(int key, struct argp_state *state);

/* `name` is the subcommand's, for the usage line, or NULL. Its parser finds `own` in the cli. */
int cli_parse(struct cli *cli, const struct argp *argp, const char *name, void *own, int argc,
              char **argv);

/* Opens a page for the destination. If that is not open yet, its default is standard output. */
int cli_open_report(struct cli *cli, struct report_buffer *out);
