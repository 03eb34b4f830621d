/* What the subcommands share: the parsed options, the report's destination and the exit status. */
#pragma once

#include <argp.h>

#include "format/destination.h"
#include "run/measure_options.h"

enum { EXIT_TROUBLE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* A file of --export-json, --export-csv or --export-markdown. */
struct export_file {
    enum report_format format;
    const char *pattern;
    struct destination destination;
};

/* A file that this process or the command reads or writes. */
struct file_use {
    const char *name, *role; /* Both are for messages. */
    const char *path;        /* NULL if it is known only as `fd`. */
    int fd;
    bool must_exist; /* Otherwise the path is probably not meant as a file's name. */

    dev_t device;
    ino_t inode;
    /* If it does not exist yet: its name in the folder that has that inode. */
    const char *new_name;
};

/* The state of output_watch.c. */
struct output_watch {
    bool is_open;
    off_t offset; /* Of standard error before the run, or -1 if it has none. */
    int inotify;
};

struct cli {
    struct arena arena;
    struct machine machine;
    struct error error;
    char **arguments; /* hwcount's whole argv. */

    /* The option parsers fill these in, and nothing changes them afterwards. */
    struct measure_options options;
    string_vec given; /* The same options, as a list of options/lists.h. */
    enum report_format format;
    const char *output;
    VEC(struct export_file) exports;
    struct profile_outputs *profile_outputs; /* NULL unless the subcommand has those options. */
    struct tracker_outputs *tracker_outputs; /* NULL unless --bencher or the like is given. */
    void *own; /* The subcommand's own options, while they are parsed. */

    struct destination destination;
    VEC(struct file_use) kept_files, replaced_files;
    struct output_watch output_watch;
    time_t started;
    struct runner *runner; /* NULL until launch_runner() has opened it. */
    int exit_status;
};

/* Each returns 0 and may set cli->exit_status, or returns a negative errno with cli->error. */
typedef int subcommand(struct cli *cli, int argc, char **argv);
subcommand cli_stat, cli_list, cli_explain, cli_doctor, cli_compare, cli_check, cli_record,
    cli_report;

/* Children for a subcommand's argp. Every parser's input is the struct cli. */
extern const struct argp cli_report_argp; /* --json and -o */
extern const struct argp cli_csv_argp, cli_markdown_argp, cli_export_argp;

/* A parser returns this for a negative errno; cli_parse() turns it back. */
static inline error_t to_argp_error(int rc)
{
    return rc < 0 ? ECANCELED : 0;
}

/* For a subcommand's parser: handles a key that is not its own. */
error_t cli_default(int key, struct argp_state *state);

/* `name` is the subcommand's, for the usage line, or NULL. Its parser finds `own` in the cli. */
int cli_parse(struct cli *cli, const struct argp *argp, const char *name, void *own, int argc,
              char **argv);

/* Begins a report for the destination. If that is not open yet, its default is standard output. */
int cli_open_report(struct cli *cli, struct report_buffer *out);
