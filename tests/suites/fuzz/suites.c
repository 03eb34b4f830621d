/* The text of a suite, and the options of each of its lines. */
#include <string.h>

#include "base/text.h"
#include "cli/check_options.h"
#include "fuzz.h"

void fuzz(struct input *in)
{
    struct cli *cli = &in->cli;
    struct substitution define = {"BUILD", "{BUILD}/x"};
    const substitution_vec defines = {.items = &define, .count = 1};
    const struct measure_options common = cli->options;
    suite_line_vec lines = {0};

    if (suite_parse(&cli->arena, "suite", in->bytes, in->size, &defines, &lines, &cli->error) < 0) {
        if (strncmp(cli->error.message, "suite", strlen("suite")) != 0)
            abort();
        return;
    }
    VEC_FOR (line, &lines) {
        struct check_options options = {0};

        if (!text_matches_wildcards(line->name, line->name) ||
            !text_matches_wildcards(line->name, "*"))
            abort();
        if (check_options_parse_line(cli, line, &options) == 0 && !cli->options.run.command[0])
            abort();
        cli->options = common;
    }
}
