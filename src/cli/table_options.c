#include "cli/table_options.h"

#include <string.h>

#include "cli/arguments.h"
#include "options/lists.h"

/* An option without a letter has this key, plus its position in the table. */
enum { KEY_FIRST_ROW = 0x1000 };

struct argp cli_events_argp, cli_event_files_argp, cli_simulate_argp, cli_series_argp,
    cli_command_argp, cli_verdict_argp;

static int key_of(const struct option_row *row)
{
    return row->letter ? row->letter : KEY_FIRST_ROW + (int)(row - option_table);
}

static void warn_if_replaced(struct cli *cli, const struct option_row *row, const string_vec *later)
{
    const char *value = later->count ? option_value_of(later->items[0]) : NULL;

    VEC_FOR (word, &cli->given) {
        const char *earlier = option_value_of(*word);

        if (value && earlier && strcmp(earlier, value) != 0 &&
            !options_without(&cli->arena, &(string_vec){word, 1, 0}, later).count)
            warn_of_repeated_option(arena_join(&cli->arena, "--", "", row->name), earlier, value);
    }
}

error_t cli_take_option(struct cli *cli, const char *name, const char *value)
{
    const struct option_parser parser = {&cli->machine, &cli->options, &cli->error};
    const struct option_row *row = option_find(name);
    string_vec words = {0};
    int rc = row->parse(&parser, value);

    if (rc < 0)
        return to_argp_error(rc);
    if (row->adds_up) {
        options_add(&cli->arena, &cli->given, name, value);
        return 0;
    }
    options_add(&cli->arena, &words, name, value);
    warn_if_replaced(cli, row, &words);
    cli->given = options_merge(&cli->arena, &cli->given, &words);
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    for (const struct option_row *row = option_table; row->name; row++)
        if (key_of(row) == key)
            return cli_take_option(state->input, row->name, text);
    return ARGP_ERR_UNKNOWN;
}

/* Returns where the next argp's options may begin. */
static struct argp_option *fill(struct argp *argp, unsigned groups, struct argp_option *option)
{
    *argp = (struct argp){.options = option, .parser = parse};
    for (const struct option_row *row = option_table; row->name; row++)
        if (row->group & groups)
            *option++ =
                (struct argp_option){row->name, key_of(row), row->value_name,
                                     row->is_value_optional ? OPTION_ARG_OPTIONAL : 0, row->help};
    return option + 1;
}

void table_options_prepare(void)
{
    static struct argp_option room[2 * MAX_OPTION_ROWS];
    struct argp_option *next = room;

    next = fill(&cli_events_argp, OPTIONS_EVENTS | OPTIONS_EVENT_FILES, next);
    next = fill(&cli_event_files_argp, OPTIONS_EVENT_FILES, next);
    next = fill(&cli_simulate_argp, OPTIONS_SIMULATOR, next);
    next = fill(&cli_series_argp, OPTIONS_SERIES, next);
    next = fill(&cli_command_argp, OPTIONS_COMMAND, next);
    fill(&cli_verdict_argp, OPTIONS_VERDICT, next);
}
