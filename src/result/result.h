/* All that a report may show. */
#pragma once

#include "base/number.h"
#include "plan/counter.h"

enum status { STATUS_COUNTED, STATUS_SCALED, STATUS_UNAVAILABLE };

/* The share of a value that one kind of core counted. */
struct part {
    const char *pmu;
    enum status status;
    struct number number;
};

struct value {
    const char *name, *unit;
    enum status status;
    enum source source;
    enum scope scope;
    struct number number;

    const char *cause;   /* why it is unavailable, and the remedy */
    const char *missing; /* the operand that `cause` is about, or NULL */
    const char *via, *formula;
    enum match match;
    bool is_narrowed, is_substitute;
    string_vec notes;
    unsigned pass; /* from 1 with --passes, else 0 */

    bool has_raw;   /* it is one event, not a formula */
    bool has_times; /* for a formula, those of the operand that ran least */
    uint64_t raw, enabled, running;
    VEC(struct part) parts;

    const char *ratio_label; /* NULL for no ratio */
    double ratio;
};
typedef VEC(struct value) value_vec;

struct row {
    long id; /* of the thread or CPU; -1 for threads that could not be told apart */
    const char *name;
    value_vec values;
};
typedef VEC(struct row) row_vec;

/* The values for a stretch of time: a whole run, or a tick of one. */
struct counts {
    value_vec values;
    bool has_threads, has_cpus;
    row_vec rows;
};

struct tick {
    int64_t time_ns, length_ns;
    struct counts counts;
};

/* As getrusage() has them, for a launched command. */
struct resources {
    int64_t user_ns, system_ns, max_rss_bytes;
    uint64_t faults, switches;
};

struct guide {
    const char *name, *text;
};

struct result {
    const char *host, *cpu, *kernel;
    long rank; /* -1 for none */

    string_vec command;
    const char *subject; /* what was counted, where that is not the command */
    bool has_exit, timed_out;
    int exit_code, exit_signal; /* the signal is 0 after a normal exit */

    const char *cache_model; /* NULL unless the command was simulated */
    bool has_elapsed;        /* not if it ran only in the simulator */
    int64_t elapsed_ns, delay_ns;
    bool has_resources;
    struct resources resources;
    unsigned passes; /* 0 without --passes */

    struct counts counts;
    struct trend *trends; /* with ticks, one for each value; else NULL */
    string_vec warnings, notes;
    VEC(struct guide) guides;
};

/* The cause, with the operand that it is about; NULL for a value that was counted. */
const char *value_reason(struct arena *arena, const struct value *value);

/* What --strict has against the value, or NULL. */
const char *value_objection(struct arena *arena, const struct value *value);

/* NULL for none. */
const char *status_name(enum status status);
const char *source_name(enum source source);
const char *scope_name(enum scope scope);
const char *match_name(enum match match);
