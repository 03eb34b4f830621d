/* Turns the texts that `hwcount compare` was given into the commands that it runs. */
#pragma once

#include "run/compare_run.h"

enum { MAX_COMMANDS = 64 };

struct parameter_list {
    const char *name;
    string_vec values;
};

/* The arguments as they were typed. */
struct compare_texts {
    string_vec commands, names;
    string_vec prepares, setups, cleanups; /* Each has one for all commands, or one for each. */
    VEC(struct parameter_list) parameters;
    const char *shell;  /* NULL unless --shell names one. */
    bool forbids_shell; /* -N was given, which holds for --setup and --cleanup too. */
};

/* Adds a --parameter-list. In `values`, a backslash keeps a comma from separating. */
int compare_add_parameter(struct arena *arena, struct compare_texts *texts, const char *name,
                          const char *values, struct error *error);

/* Fills in `commands`, and the commands' texts, their names and any warnings in `compared`. */
int compare_make_commands(struct arena *arena, const struct compare_texts *texts,
                          struct compare_command commands[MAX_COMMANDS],
                          struct compare_result *compared, struct error *error);
