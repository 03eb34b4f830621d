#include "cli/outputs.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/print_error.h"

/* Returns false for a pipe or a device, which an output cannot destroy. */
static bool identify(struct arena *arena, struct file_use *use)
{
    struct stat status;

    if ((use->path ? stat(use->path, &status) : fstat(use->fd, &status)) < 0) {
        if (!use->path || use->must_exist)
            return false;
        use->new_name = basename(use->path);
        if (stat(arena_printf(arena, "%.*s.", (int)(use->new_name - use->path), use->path),
                 &status) < 0)
            return false;
    }
    use->device = status.st_dev;
    use->inode = status.st_ino;
    return use->new_name || S_ISREG(status.st_mode);
}

static int check_distinct(struct cli *cli, const struct file_use *output, struct file_use other)
{
    if (!identify(&cli->arena, &other) || output->device != other.device ||
        output->inode != other.inode ||
        (output->new_name && other.new_name && strcmp(output->new_name, other.new_name) != 0))
        return 0;
    return ERROR(&cli->error, EINVAL, "writing %s would overwrite %s (%s); choose another name",
                 output->name, other.role, other.name);
}

/* A file is looked up only if there is an output to compare it with, which keeps a launch quick. */
static int keep_file(struct cli *cli, struct file_use use)
{
    VEC_FOR (output, &cli->replaced_files)
        if (check_distinct(cli, output, use) < 0)
            return -EINVAL;
    return VEC_ADD(&cli->arena, &cli->kept_files, use) ? 0 : ERROR_NO_MEMORY(&cli->error);
}

int cli_protect_input(struct cli *cli, const char *path)
{
    if (strcmp(path, "-") == 0)
        return keep_file(cli, (struct file_use){"standard input", "an input", .fd = STDIN_FILENO});
    return keep_file(cli, (struct file_use){path, "an input", .path = path});
}

static int keep_argument(struct cli *cli, const char *folder, const char *name, bool must_exist)
{
    const char *path = arena_join(&cli->arena, *name == '/' ? NULL : folder, "/", name);

    return keep_file(cli, (struct file_use){name, "a file that the command names", path,
                                            .must_exist = must_exist});
}

int cli_protect_argument(struct cli *cli, const char *folder, const char *argument)
{
    static const char separators[] = TEXT_SPACES "=<>|;&()'\",:@";
    const char *value = strchr(argument, '=');
    bool is_short_option = argument[0] == '-' && argument[1] && argument[1] != '-';

    if (keep_argument(cli, folder, argument, false) < 0 ||
        (value && keep_argument(cli, folder, value + 1, false) < 0) ||
        (is_short_option && keep_argument(cli, folder, argument + 2, true) < 0))
        return -EINVAL;
    for (const char *at = argument; *(at += strspn(at, separators));) {
        size_t length = strcspn(at, separators);

        if (keep_argument(cli, folder, arena_copy(&cli->arena, at, length), true) < 0)
            return -EINVAL;
        at += length;
    }
    return 0;
}

int cli_protect_command(struct cli *cli, char *const *command)
{
    /* A program's bare name is looked up in PATH. why_to_keep() protects the file that it finds. */
    for (size_t i = 0; command && command[i]; i++)
        if ((i || strchr(command[i], '/')) && cli_protect_argument(cli, NULL, command[i]) < 0)
            return -EINVAL;
    return 0;
}

/* What an output may replace, besides a file that hwcount does not recognise. */
enum replaces { REPLACES_NO_RESULT, REPLACES_COUNTS, REPLACES_ANY_RESULT };

/*
 * An option whose FILE was left out takes the next word for it, which is often a program or a saved
 * result. Returns what the file is if it must be kept, and otherwise NULL.
 */
static const char *why_to_keep(const struct destination *destination, enum replaces replaces)
{
    char start[256] = "";
    int fd = open(destination->path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, start, sizeof(start) - 1);

    if (fd >= 0)
        close(fd);
    if (destination->is_executable || memcmp(start, ELFMAG, SELFMAG) == 0 ||
        memcmp(start, "#!", 2) == 0)
        return "a program";
    if (length <= 0 || replaces == REPLACES_ANY_RESULT || *start != '{' ||
        !strstr(start, "\"format\":") || !strstr(start, "\"kind\":"))
        return NULL;
    if (strstr(start, "\"record\""))
        return "a saved profile";
    if (replaces == REPLACES_NO_RESULT || strstr(start, "\"suite\"") ||
        strcasestr(basename(destination->name), ".json"))
        return "a saved result";
    return NULL;
}

static int open_output(struct cli *cli, struct destination *destination, const char *pattern,
                       int otherwise, bool in_pieces, enum replaces replaces)
{
    static const struct file_use standard[] = {
        {"standard output", "another output", .fd = STDOUT_FILENO},
        {"standard error", "another output", .fd = STDERR_FILENO}};
    int rc = destination_open(destination, &cli->arena, pattern, otherwise, in_pieces, &cli->error);
    struct file_use use = {destination->name, "another output", .path = destination->path};

    if (rc < 0 || !use.path || !identify(&cli->arena, &use))
        return rc;
    for (size_t i = 0; i < ARRAY_SIZE(standard); i++)
        if (check_distinct(cli, &use, standard[i]) < 0)
            return -EINVAL;
    VEC_FOR (kept, &cli->kept_files)
        if (check_distinct(cli, &use, *kept) < 0)
            return -EINVAL;

    const char *what = why_to_keep(destination, replaces);
    if (what) {
        rc = ERROR(&cli->error, EINVAL, "writing %s would overwrite %s", use.name, what);
        error_hint(&cli->error, "was the name of the output left out? To replace this file, "
                                "remove it first");
        return rc;
    }
    VEC_ADD(&cli->arena, &cli->kept_files, use);
    return VEC_ADD(&cli->arena, &cli->replaced_files, use) ? 0 : ERROR_NO_MEMORY(&cli->error);
}

int cli_open_output(struct cli *cli, struct destination *destination, const char *pattern,
                    bool is_result)
{
    return open_output(cli, destination, pattern, -1, false,
                       is_result ? REPLACES_ANY_RESULT : REPLACES_NO_RESULT);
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

    int rc = open_output(cli, &cli->destination, cli->output, otherwise, in_pieces,
                         cli->format == FORMAT_JSON ? REPLACES_ANY_RESULT : REPLACES_COUNTS);
    if (rc < 0)
        return rc;
    set_style(&cli->destination, cli->format);
    VEC_FOR (each, &cli->exports) {
        rc = open_output(cli, &each->destination, each->pattern, -1, in_pieces,
                         each->format == FORMAT_JSON ? REPLACES_ANY_RESULT : REPLACES_NO_RESULT);
        if (rc < 0)
            return rc;
        set_style(&each->destination, each->format);
    }
    warn_of_suffix(cli);
    return 0;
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

int cli_write_file(struct cli *cli, struct destination *file, file_printer *print,
                   const void *subject)
{
    struct arena scratch = {.failed = cli->arena.failed};
    struct report_buffer out;

    if (!report_open(&out, &scratch, file->terminal))
        return ERROR_NO_MEMORY(&cli->error);
    print(&out, subject);

    int rc = destination_write(file, &out, &cli->error);
    arena_free(&scratch);
    return rc < 0 ? rc : destination_close(file, &cli->error);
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

int cli_log_verdict(struct cli *cli, file_printer *print, const void *subject)
{
    struct destination errors;
    struct report_buffer out;

    if (cli->destination.fd == STDERR_FILENO)
        return 0;
    if (destination_open(&errors, &cli->arena, NULL, STDERR_FILENO, false, &cli->error) < 0 ||
        !report_open(&out, &cli->arena, errors.terminal))
        return ERROR_NO_MEMORY(&cli->error);
    print(&out, subject);
    /* The verdict stands even if standard error is closed. */
    destination_write(&errors, &out, &cli->error);
    return 0;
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
