/*
 * The one table of the options that shape a measurement or a verdict. The command line, the lines
 * of a suite, the options that a baseline keeps and the --update command that a report prints are
 * all read and written through it, so a new row works in each of those places.
 */
#pragma once

#include "run/measure_options.h"

/* Each subcommand takes some of these groups. */
enum option_group {
    OPTIONS_EVENTS = 1 << 0,
    OPTIONS_EVENT_FILES = 1 << 1,
    OPTIONS_SIMULATOR = 1 << 2,
    OPTIONS_SERIES = 1 << 3,
    OPTIONS_COMMAND = 1 << 4,
    OPTIONS_VERDICT = 1 << 5,
};

/* Where options are parsed to. Memory comes from the machine's arena. */
struct option_parser {
    struct machine *machine;
    struct measure_options *options;
    struct error *error;
};

struct option_row {
    const char *name;
    char letter; /* 0 if it has no short form. */
    enum option_group group;
    const char *value_name; /* NULL if it takes no value. */
    const char *help;
    int (*parse)(const struct option_parser *parser, const char *value);

    /* An option replaces an earlier one that has the same setting. By default that is its name. */
    const char *setting;
    /* Returns which part of the setting a value is for, if the option replaces only that part. */
    const char *(*part_of)(struct arena *arena, const char *value);

    bool is_value_optional;
    bool adds_up;         /* On one command line it adds to earlier ones, and replaces none. */
    bool is_comma_list;   /* Each item of its value is for a part of its own. */
    bool is_path;         /* A baseline keeps it relative to the folder that commands run in. */
    bool is_for_this_run; /* A baseline does not keep it among its options. */
};

enum { MAX_OPTION_ROWS = 40 };

/* The table ends with a row that has no name. */
extern const struct option_row option_table[];

/* Returns the row with that long name, or NULL. */
const struct option_row *option_find(const char *name);
