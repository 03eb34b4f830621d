/* All that a report may show. */
#pragma once

#include "base/number.h"
#include "plan/counter.h"
#include "result/run_info.h"
#include "result/statistics.h"

enum status { STATUS_COUNTED, STATUS_SCALED, STATUS_UNAVAILABLE };

/* The share of a value that one kind of core counted. */
struct part {
    const char *pmu;
    enum status status;
    struct number number;
    double sum;    /* With -r, over the runs in which it had a number. */
    unsigned runs; /* How many those were. */
};

/* What one function counted itself, without its callees. */
struct function_count {
    const char *name, *file;
    int64_t count;
};

struct value {
    const char *name, *unit;
    enum status status;
    enum source source;
    enum scope scope;
    struct number number;

    struct reason reason; /* Why it is unavailable, if so. */
    const char *via, *formula;
    const char *modifiers; /* that it took from its group, or NULL */
    const char *label;     /* The name that name= gave it, or NULL. */
    const char *parent;    /* The top-down node above it, or NULL. */
    const char *filter;    /* Its --filter, or NULL. */
    bool is_own_metric;
    bool is_ratio; /* It is a ratio or a rate, and so cannot be summed. */
    enum match match;
    bool is_narrowed, is_substitute;
    string_vec notes;
    unsigned pass; /* from 1 with --passes, else 0 */

    bool has_raw;   /* it is one event, not a formula */
    bool has_times; /* for a formula, those of the operand that ran least */
    uint64_t raw, enabled, running;
    VEC(struct part) parts;
    number_vec samples; /* with -r; `number` is their mean */

    VEC(struct function_count) functions; /* Only if the run was asked to keep them. */

    const char *ratio_label; /* NULL for no ratio */
    double ratio;
};
typedef VEC(struct value) value_vec;

struct row {
    long id; /* of the thread or CPU; -1 for threads that could not be told apart */
    const char *name;
    value_vec values;

    /* Only in a region, and in its threads. */
    uint64_t calls;
    struct row *threads;
    size_t thread_count;
    const char
        *parent; /* The innermost region that encloses all of this region's calls, or NULL. */
};
typedef VEC(struct row) row_vec;

/* The values for a stretch of time: a whole run, or a tick of one. */
struct counts {
    value_vec values;
    bool has_threads, has_cpus, has_regions;
    row_vec rows, regions;
};

struct tick {
    int64_t time_ns, length_ns;
    struct counts counts;
};

struct guide {
    const char *name, *text;
};

struct result {
    struct run_info run;
    number_vec time_samples[TIMES]; /* With -r, each run's figures. run.times has their means. */
    bool no_inherit;
    int64_t delay_ns;
    unsigned runs;   /* 0 without -r */
    unsigned passes; /* 0 without --passes */

    struct counts counts;
    struct trend *trends; /* with ticks, one for each value; else NULL */
    VEC(struct guide) guides;
};

/* What --strict has against the value, or NULL. */
const char *value_strict_failure(struct arena *arena, const struct value *value);

/* Does its formula divide? Such a value is no count, whatever its digits. */
bool value_is_ratio(const struct value *value);
/* Makes the number a real for a ratio, and otherwise an integer if it can be one. */
void value_settle(struct value *value);

static inline bool result_has_time(const struct result *result, enum time time)
{
    return time == TIME_ELAPSED ? result->run.has_elapsed : result->run.has_resources;
}

/* Returns the run's notes, and those of each value after its name. */
string_vec result_all_notes(struct arena *arena, const struct result *result);

struct value result_time(const struct result *result, enum time time);

static inline int result_status(const struct result *result)
{
    return exit_status_of(result->run.exit);
}

/* NULL for none. */
extern const char *const status_names[STATUS_UNAVAILABLE + 1];
extern const char *const source_names[SOURCE_MODELLED + 1];
extern const char *const scope_names[SCOPE_ALL + 1];
extern const char *const match_names[MATCH_APPROXIMATE + 1];
/* As JSON has them. */
extern const char *const time_keys[TIMES];
