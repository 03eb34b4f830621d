#include "cli/outputs.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/print_error.h"

/* A file that does not exist yet is known by its folder and its name there. */
static bool identify(struct arena *arena, const char *path, struct file_use *use)
{
    struct stat status;

    if (stat(path, &status) < 0) {
        use->new_name = basename(path);
        if (stat(arena_printf(arena, "%.*s.", (int)(use->new_name - path), path), &status) < 0)
            return false;
    }
    use->device = status.st_dev;
    use->inode = status.st_ino;
    return use->new_name || S_ISREG(status.st_mode);
}

static bool identify_open(int fd, struct file_use *use)
{
    struct stat status;

    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    use->device = status.st_dev;
    use->inode = status.st_ino;
    return true;
}

static bool is_same_file(const struct file_use *a, const struct file_use *b)
{
    if (a->device != b->device || a->inode != b->inode)
        return false;
    return !a->new_name || !b->new_name || strcmp(a->new_name, b->new_name) == 0;
}

static int refuse_clash(struct cli *cli, const struct file_use *output,
                        const struct file_use *other)
{
    return ERROR(&cli->error, EINVAL, "writing %s would overwrite %s (%s); choose another name",
                 output->name, other->is_input ? "an input" : "another output", other->name);
}

/* Inputs are only compared with outputs, as `report` may be given thousands. */
static int add_use(struct cli *cli, struct file_use use)
{
    VEC_FOR (output, &cli->replaced_files)
        if (is_same_file(output, &use))
            return refuse_clash(cli, output, &use);
    if (!use.is_replaced)
        return VEC_ADD(&cli->arena, &cli->kept_files, use) ? 0 : ERROR_NO_MEMORY(&cli->error);
    VEC_FOR (kept, &cli->kept_files)
        if (is_same_file(kept, &use))
            return refuse_clash(cli, &use, kept);
    return VEC_ADD(&cli->arena, &cli->replaced_files, use) ? 0 : ERROR_NO_MEMORY(&cli->error);
}

int cli_protect_input(struct cli *cli, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct file_use use = {.name = is_stdin ? "standard input" : path, .is_input = true};
    bool is_file = is_stdin ? identify_open(STDIN_FILENO, &use) : identify(&cli->arena, path, &use);

    return is_file ? add_use(cli, use) : 0;
}

static int protect_standard_outputs(struct cli *cli)
{
    struct file_use out = {.name = "standard output"};
    struct file_use errors = {.name = "standard error"};
    int rc = identify_open(STDOUT_FILENO, &out) ? add_use(cli, out) : 0;

    return rc == 0 && identify_open(STDERR_FILENO, &errors) ? add_use(cli, errors) : rc;
}

static int open_output(struct cli *cli, struct destination *destination, const char *pattern,
                       int otherwise, bool in_pieces)
{
    int rc = destination_open(destination, &cli->arena, pattern, otherwise, in_pieces, &cli->error);
    struct file_use use = {.name = destination->name, .is_replaced = true};

    if (rc < 0 || !destination->path || !identify(&cli->arena, destination->path, &use))
        return rc;
    if (!cli->replaced_files.count)
        rc = protect_standard_outputs(cli);
    return rc < 0 ? rc : add_use(cli, use);
}

int cli_open_output(struct cli *cli, struct destination *destination, const char *pattern,
                    bool in_pieces)
{
    return open_output(cli, destination, pattern, -1, in_pieces);
}

static void set_style(struct destination *destination, enum report_format format)
{
    if (format == FORMAT_MARKDOWN)
        destination->terminal = (struct terminal_style){.is_markdown = true, .width = SIZE_MAX};
}

static void warn_of_suffix(struct cli *cli)
{
    const char *dot = strrchr(cli->destination.name, '.');

    if (cli->format == FORMAT_TEXT && dot && name_in_list(dot + 1, "json,jsonl,csv"))
        print_notice("%s will hold text, which 'hwcount report' cannot read; add %s",
                     cli->destination.name,
                     name_equal(dot + 1, "csv") ? "--csv for CSV, or --json" : "--json");
}

int cli_open_destinations(struct cli *cli, int otherwise, bool in_pieces)
{
    if (cli->destination.name)
        return 0;

    int rc = open_output(cli, &cli->destination, cli->output, otherwise, in_pieces);
    set_style(&cli->destination, cli->format);
    for (size_t i = 0; i < cli->exports.count && rc == 0; i++) {
        struct export_file *each = &cli->exports.items[i];

        rc = cli_open_output(cli, &each->destination, each->pattern, in_pieces);
        set_style(&each->destination, each->format);
    }
    if (rc == 0)
        warn_of_suffix(cli);
    return rc;
}

int cli_open_report(struct cli *cli, struct report_buffer *out)
{
    int rc = cli_open_destinations(cli, STDOUT_FILENO, false);

    if (rc == 0 && !report_open(out, &cli->arena, cli->destination.terminal))
        return ERROR_NO_MEMORY(&cli->error);
    return rc;
}

static int write_report(struct cli *cli, struct destination *destination, enum report_format format,
                        report_printer *print, const void *subject)
{
    struct arena scratch = {.failed = cli->arena.failed};
    struct report_buffer out;

    if (!report_open(&out, &scratch, destination->terminal))
        return ERROR_NO_MEMORY(&cli->error);
    out.is_export = destination != &cli->destination;
    print(&out, format, subject);

    int rc = destination_write(destination, &out, &cli->error);
    arena_free(&scratch);
    return rc;
}

int cli_write_exports(struct cli *cli, report_printer *print, const void *subject)
{
    int failure = 0;

    VEC_FOR (each, &cli->exports) {
        int rc = write_report(cli, &each->destination, each->format, print, subject);

        failure = rc < 0 ? rc : failure;
    }
    return failure;
}

int cli_write_reports(struct cli *cli, report_printer *print, const void *subject)
{
    int rc = cli_open_destinations(cli, STDOUT_FILENO, false);

    if (rc < 0)
        return rc;
    rc = write_report(cli, &cli->destination, cli->format, print, subject);

    int exported = cli_write_exports(cli, print, subject);
    return exported < 0 ? exported : rc;
}

bool cli_writes_format(const struct cli *cli, enum report_format format)
{
    VEC_FOR (each, &cli->exports)
        if (each->format == format)
            return true;
    return cli->format == format;
}

bool cli_takes_stdout(const struct cli *cli)
{
    VEC_FOR (each, &cli->exports)
        if (each->destination.fd == STDOUT_FILENO)
            return true;
    return cli->destination.fd == STDOUT_FILENO;
}

int cli_close_destinations(struct cli *cli)
{
    int failure = destination_close(&cli->destination, &cli->error);

    VEC_FOR (each, &cli->exports) {
        int rc = destination_close(&each->destination, &cli->error);

        failure = rc < 0 ? rc : failure;
    }
    return failure;
}
