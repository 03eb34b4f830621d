/*
 * Opens and writes a subcommand's reports, and keeps any output from replacing another file in use.
 */
#pragma once

#include "cli/cli.h"

/* Fails if an output would replace this file. `path` may be "-", for standard input. */
int cli_protect_input(struct cli *cli, const char *path);

/*
 * The same for each file that one argument of a command may name: as a whole, as in --input=FILE,
 * or as a word of a shell's script. `folder` is where the command runs, or NULL for here.
 */
int cli_protect_argument(struct cli *cli, const char *folder, const char *argument);

/* The same for a whole command that runs here. It may be NULL. */
int cli_protect_command(struct cli *cli, char *const *command);

/*
 * As destination_open(), for any further output. Fails if it is a protected file, another output or
 * a program. It may replace one of hwcount's JSON documents only if it will be one: `is_result`.
 */
int cli_open_output(struct cli *cli, struct destination *destination, const char *pattern,
                    bool is_result);

/*
 * Opens the report's destination, which is the descriptor `otherwise` without -o, and the exports.
 */
int cli_open_destinations(struct cli *cli, int otherwise, bool in_pieces);

typedef void report_printer(struct report_buffer *out, enum report_format format,
                            const void *subject);

/* Writes the report, and each file of --export-*. All are tried, even if one fails. */
int cli_write_reports(struct cli *cli, report_printer *print, const void *subject);

typedef void file_printer(struct report_buffer *out, const void *subject);

/* Writes and closes a file that cli_open_output() has opened. */
int cli_write_file(struct cli *cli, struct destination *file, file_printer *print,
                   const void *subject);

/* Writes only the files of --export-*. */
int cli_write_exports(struct cli *cli, report_printer *print, const void *subject);

/* Is anything written in this format? */
bool cli_writes_format(const struct cli *cli, enum report_format format);

/* Does the report or an export go to standard output? */
bool cli_takes_stdout(const struct cli *cli);

/* Prints a verdict on standard error, unless the whole report goes there. */
int cli_log_verdict(struct cli *cli, file_printer *print, const void *subject);

int cli_close_destinations(struct cli *cli);
