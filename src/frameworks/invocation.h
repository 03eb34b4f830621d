/* A command that may run benchmarks, as a framework looks at it and changes it. */
#pragma once

#include "base/error.h"

struct invocation {
    struct arena *arena;
    string_vec words;
    size_t program_at;        /* The position of the program, after any wrapper such as taskset. */
    const char *program;      /* The file that this word names, or NULL. */
    char *const *environment; /* As the command would get it. */

    /* The rest is for prepare(). */
    const char *plugins; /* The folder of hwcount's plug-ins. */
    /*
     * The clock follows the work, so a loop that runs for a time repeats. A millisecond of
     * iterations then makes up for the misses of the first.
     */
    bool has_steady_clock;
    unsigned clock_speed; /* If this is set, that clock runs so many times as fast. */
    /* If this is set, it gets an empty folder, which lasts until the functions have been named. */
    const char *scratch_variable;
    const char *scratch;
    string_vec settings; /* Variables to set, each NAME=VALUE. */
    unsigned options;    /* More of enum sim_option. */
    bool shows_output;   /* Its standard output is its own, and not the framework's report. */
    bool kills_workers;  /* It ends processes of its own with SIGKILL, once they have reported. */
    /* It is a build tool that runs natively, and starts each benchmark with SIMULATE_IN_SHELL. */
    bool is_build_tool;
};

/* The start of a shell's command that runs the program $1, with the arguments after it. */
#define SIMULATE_IN_SHELL "exec \"$HWCOUNT_SIMULATOR\" \"$HWCOUNT_JOURNAL\" \"$1\" \"$@\""

struct invocation invocation_of(struct arena *arena, char **command, char *const *environment);

/* Does the program's name, without its folder, fit the pattern? */
bool invocation_runs(const struct invocation *command, const char *pattern);

/* Returns the position of the first argument that fits the pattern, or 0. */
size_t invocation_find(const struct invocation *command, const char *pattern);

void invocation_insert(struct invocation *command, size_t position, const char *word);
void invocation_append(struct invocation *command, const char *word);

void invocation_set(struct invocation *command, const char *name, const char *value);
/* Adds `item` to the end of the list that a variable holds. */
void invocation_extend(struct invocation *command, const char *name, const char *separator,
                       const char *item);

/* A file's bytes. Zeroed, it stands for one that cannot be read. */
struct file_bytes {
    const char *bytes;
    size_t size;
};

struct file_bytes file_bytes_map(const char *path);
void file_bytes_unmap(struct file_bytes file);

/*
 * Does the file, which may be NULL, hold the two texts one right after the other? They come apart
 * so that hwcount's own executable does not pass for every framework's.
 */
bool file_holds(const char *path, const char *start, const char *end);
