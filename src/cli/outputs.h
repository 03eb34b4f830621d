/*
 * Opens and writes a subcommand's reports, and keeps any output from replacing another file in use.
 */
#pragma once

#include "cli/cli.h"

/* Fails if an output would replace this file. `path` may be "-", for standard input. */
int cli_protect_input(struct cli *cli, const char *path);

/* As destination_open(), for any further output. Fails if it is an input or another output. */
int cli_open_output(struct cli *cli, struct destination *destination, const char *pattern,
                    bool in_pieces);

/*
 * Opens the report's destination, which is the descriptor `otherwise` without -o, and the exports.
 */
int cli_open_destinations(struct cli *cli, int otherwise, bool in_pieces);

typedef void report_printer(struct report_buffer *out, enum report_format format,
                            const void *subject);

/* Writes the report, and each file of --export-*. All are tried, even if one fails. */
int cli_write_reports(struct cli *cli, report_printer *print, const void *subject);

/* Writes only the files of --export-*. */
int cli_write_exports(struct cli *cli, report_printer *print, const void *subject);

/* Is anything written in this format? */
bool cli_writes_format(const struct cli *cli, enum report_format format);

/* Does the report or an export go to standard output? */
bool cli_takes_stdout(const struct cli *cli);

int cli_close_destinations(struct cli *cli);
