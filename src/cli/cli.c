#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "format/escape.h"
#include "format/print_error.h"

enum { KEY_CSV = 0x100, KEY_MARKDOWN, KEY_EXPORT };

static int set_format(struct cli *cli, enum report_format format)
{
    if (cli->format && cli->format != format)
        return ERROR(&cli->error, EINVAL, "choose one format for the report");
    cli->format = format;
    return 0;
}

static error_t parse_shared(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    switch (key) {
    case 'j':
        return to_argp_error(set_format(cli, FORMAT_JSON));
    case KEY_CSV:
        return to_argp_error(set_format(cli, FORMAT_CSV));
    case KEY_MARKDOWN:
        return to_argp_error(set_format(cli, FORMAT_MARKDOWN));
    case 'o':
        cli->output = text;
        return 0;
    case KEY_EXPORT + FORMAT_JSON:
    case KEY_EXPORT + FORMAT_CSV:
    case KEY_EXPORT + FORMAT_MARKDOWN:
        VEC_ADD(&cli->arena, &cli->exports,
                (struct export_file){.format = key - KEY_EXPORT, .pattern = text});
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp cli_report_argp = {
    .parser = parse_shared,
    .options =
        (const struct argp_option[]){
            {"json", 'j', NULL, 0, "Report in JSON", 0},
            {"output", 'o', "FILE", 0,
             "Write the report to FILE; - is standard output. %r is the rank, %h the host, %p the "
             "pid",
             0},
            {0},
        },
};

const struct argp cli_csv_argp = {
    .parser = parse_shared,
    .options = (const struct argp_option[]){{"csv", KEY_CSV, NULL, 0, "Report in CSV", 0}, {0}},
};

const struct argp cli_markdown_argp = {
    .parser = parse_shared,
    .options =
        (const struct argp_option[]){{"markdown", KEY_MARKDOWN, NULL, 0, "Report in Markdown", 0},
                                     {0}},
};

const struct argp cli_export_argp = {
    .parser = parse_shared,
    .options =
        (const struct argp_option[]){
            {"export-json", KEY_EXPORT + FORMAT_JSON, "FILE", 0, "Also write the report in JSON",
             0},
            {"export-csv", KEY_EXPORT + FORMAT_CSV, "FILE", 0, "Also write the report in CSV", 0},
            {"export-markdown", KEY_EXPORT + FORMAT_MARKDOWN, "FILE", 0,
             "Also write the report in Markdown", 0},
            {0},
        },
};

error_t cli_default(int key, struct argp_state *state)
{
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;

    /* argp puts the subcommand's parser and its own, for --help, under a common root. */
    const struct argp *own = state->root_argp->children[0].argp;
    for (size_t i = 0; own->children[i].argp; i++)
        state->child_inputs[i] = state->input;
    return 0;
}

/* getopt quotes a bad option as it was typed. */
static ssize_t write_escaped(void *real_stream, const char *text, size_t length)
{
    struct arena arena = {0};

    for (size_t at = 0; at < length;) {
        const char *newline = memchr(text + at, '\n', length - at);
        size_t end = newline ? (size_t)(newline - text) : length;

        fprintf(real_stream, "%s%s",
                escape_for_terminal(&arena, arena_copy(&arena, text + at, end - at)),
                newline ? "\n" : "");
        at = end + 1;
    }
    arena_free(&arena);
    return (ssize_t)length;
}

int cli_parse(struct cli *cli, const struct argp *argp, const char *name, void *own, int argc,
              char **argv)
{
    int rc = arguments_review(&cli->arena, argp, name ? name : "stat", argc, argv, &cli->error);

    if (rc < 0)
        return rc;

    FILE *real_stream = stderr;
    FILE *escaped = fopencookie(real_stream, "w", (cookie_io_functions_t){.write = write_escaped});
    char *first = argv[0];

    if (!escaped)
        return ERROR_NO_MEMORY(&cli->error);
    argp_err_exit_status = EXIT_TROUBLE;
    argv[0] = (char *)(name ? arena_printf(&cli->arena, "hwcount %s", name) : "hwcount");
    stderr = escaped;
    cli->own = own;
    error_t failure = argp_parse(argp, argc, argv, ARGP_IN_ORDER, NULL, cli);
    cli->own = NULL;
    stderr = real_stream;
    argv[0] = first;
    fclose(escaped);
    if (failure == ECANCELED)
        return -EINVAL;
    return failure || cli->arena.failed ? ERROR_NO_MEMORY(&cli->error) : 0;
}
