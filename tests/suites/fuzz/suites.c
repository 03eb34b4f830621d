/* The text of a suite, and the options of each of its lines. */
#include <string.h>

#include "base/text.h"
#include "check/choose_options.h"
#include "check/suite_file.h"
#include "fuzz.h"

void fuzz(struct input *in)
{
    struct cli *cli = &in->cli;
    struct substitution define = {"BUILD", "{BUILD}/x"};
    const substitution_vec defines = {.items = &define, .count = 1};
    suite_line_vec lines = {0};

    if (suite_parse(&cli->arena, "suite", in->bytes, in->size, &defines, &lines, &cli->error) < 0) {
        if (strncmp(cli->error.message, "suite", strlen("suite")) != 0)
            abort();
        return;
    }
    VEC_FOR (line, &lines) {
        struct option_sources sources = {.command = line->command,
                                         .is_in_suite = true,
                                         .line = line->options,
                                         .old_line =
                                             suite_line_options(&cli->arena, line->definition)};
        struct check_setup setup;

        if (!text_matches_wildcards(line->name, line->name) ||
            !text_matches_wildcards(line->name, "*"))
            abort();
        if (check_choose_options(&cli->machine, &sources, &setup, &cli->error) == 0 &&
            !setup.options.run.command[0])
            abort();
    }
}
