/* What was run, where, and how it went. A result and a profile each hold one. */
#pragma once

#include "base/arena.h"
#include "base/stability.h"
#include "process/exit_info.h"

enum time { TIME_ELAPSED, TIME_USER, TIME_SYSTEM, TIME_PEAK_MEMORY, TIMES };

/* The simulator that ran the command. All are NULL if none did. */
struct engine {
    const char *name, *version;
    const char *cpu;      /* The CPU that the program was shown. */
    unsigned cpus;        /* How many it was shown, or 0 for the machine's own. */
    unsigned turn_length; /* In instructions, or 0 if its threads did not take turns. */
    bool samples_time;    /* For sim-cycles, only samples of a long run were timed. */
};

/* A function that --inside confined the counting to. */
struct inside_function {
    const char *name;
    uint64_t calls;
    bool is_inlined; /* It is not saved. */
};

/* The row for what a process's other threads do while one is in such a function. */
#define OTHER_THREADS "other threads"

/* A label that the user gave with --tag. */
struct tag {
    const char *name, *value;
};
typedef VEC(struct tag) tag_vec;

/* A shared library that the command is linked with. */
struct library {
    const char *name;
    const char *id; /* Its build id, or else its size. */
};

struct run_info {
    const char *host, *cpu, *kernel;
    const char *architecture; /* As uname has it, or NULL if an earlier release did not save it. */
    long rank;                /* The MPI or Slurm rank, or -1. */
    long ranks;               /* How many the job has, or 0 if the launcher does not say. */
    const char *job;          /* The launcher's id of the job, or NULL. */

    const char *started; /* In UTC, as in 2026-01-31T12:00:00Z; or NULL. */
    tag_vec tags;

    string_vec command;
    const char *input; /* The file of --input, or NULL. */
    /* The arguments of --env. It holds no value that the user did not type. */
    string_vec environment;
    enum stability stability;
    string_vec options; /* Those that a check measures and judges with again, in their long form. */
    int64_t input_bytes; /* How much it read of hwcount's own standard input, as far as is known. */
    bool input_ran_out;  /* That had no more. This is not saved. */
    const char *environment_digest; /* Only version 0.1.0 saved this. */
    string_vec
        variables; /* The names of its variables. Only `check` fills in these and the libraries. */
    VEC(struct library) libraries;
    const char *subject; /* What hwcount attached to, or NULL if it measured the command. */
    struct exit_info exit;
    unsigned runs_with_survivors; /* In so many runs, descendants outlived the command. */

    bool has_elapsed;     /* False if the times would have been the simulator's. */
    bool has_resources;   /* The other three figures are known too. */
    int64_t times[TIMES]; /* In nanoseconds, except for the memory, which is in bytes. */

    struct engine engine;
    const char *cache_model; /* The simulator's geometry, or NULL if it was not used. */
    VEC(struct inside_function) inside;
    bool is_per_call;      /* The values are for one call of those functions. */
    const char *framework; /* The one whose benchmarks were counted, or NULL. */
    struct {
        bool threads, clock, random_bytes;
        bool turns;      /* Several threads or processes took turns. */
        bool outside;    /* Something outside them ended a wait. */
        bool lost_order; /* One ran out of turn. */
    } used;              /* What the simulator saw that can make counts vary. It is not saved. */

    string_vec warnings, notes;
};
