/* The result of counting: each value with how it was obtained. A report sees nothing else. */
#pragma once

#include "base/map.h"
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
    double time_share; /* Of a top-down node: how much of the run was on these cores; or 0. */
    double sum;        /* With -r, over the runs in which it had a number. */
    unsigned runs;     /* How many those were. */
    double time_share_sum;
};

/* What one function counted itself, without its callees. */
struct function_count {
    const char *name, *file;
    int64_t count;
};
typedef VEC(struct function_count) function_count_vec;

struct system_call_count {
    const char *name;
    int64_t calls, cycles;
};
typedef VEC(struct system_call_count) system_call_count_vec;

/* The count of one event, or the value of one formula. */
struct value {
    const char *name, *unit;
    enum status status;
    enum source source;
    enum scope scope;
    struct number number;

    struct reason reason;  /* Why it is unavailable, if so. */
    const char *via;       /* The event or formula that stood for the name, or NULL. */
    const char *formula;   /* The same in the events that were counted; NULL for a plain event. */
    const char *modifiers; /* Those that it took from its group, or NULL. */
    const char *label;     /* The name that name= gave it, or NULL. */
    const char *parent;    /* The top-down node above it, or NULL. */
    unsigned level;        /* In the tree of -M topdown3 and deeper, its level from 1; or 0. */
    const char *threshold; /* "over" or "under" its vendor's threshold, or NULL. */
    const char *filter;    /* Its --filter, or NULL. */
    bool is_own_metric;
    bool is_ratio; /* It is a ratio or a rate, and so cannot be summed. */
    enum match match;
    bool is_narrowed;   /* It is of user mode alone, for lack of privilege. */
    bool is_substitute; /* An equivalent or rusage stood in for it. */
    string_vec notes;
    unsigned pass; /* Its pass, from 1, with --passes; otherwise 0. */

    bool has_raw;   /* It is one event and not a formula, so `raw` is its count before scaling. */
    bool has_times; /* It has the two times. A formula has those of the operand that ran least. */
    uint64_t raw, enabled, running;
    VEC(struct part) parts;
    number_vec samples; /* With -r, each run's value. `number` is their mean. */
    number_vec
        turn_samples; /* Of check: the value at each other length of the simulator's turns. */

    /* Only if the run was asked to keep functions. */
    function_count_vec functions;
    function_count_vec own_functions; /* The user's, each with the library code that it calls. */
    function_count_vec breakdown;     /* Of sim-cycles: its parts and their causes, by event. */
    system_call_count_vec system_calls;

    const char *ratio_label; /* What the ratio beside it is, such as "per cycle"; or NULL. */
    double ratio;
};
typedef VEC(struct value) value_vec;

/* The values of one thread, CPU or region. */
struct row {
    long id; /* The tid or CPU; -1 for a region, or threads that could not be told apart. */
    const char *name;
    value_vec values;

    /* The rest is only for a region, and `calls` for its threads too. */
    uint64_t calls;
    struct row *threads;
    size_t thread_count;
    const char *parent; /* The innermost region around all its calls, or NULL. */
};
typedef VEC(struct row) row_vec;

/* The values for a stretch of time: a whole run, or a tick of one. */
struct counts {
    value_vec values;
    bool has_threads, has_cpus, has_regions;
    /* The regions are a framework's benchmarks, with iterations for calls and values for one of
     * them. */
    bool are_benchmarks;
    row_vec rows, regions;
    struct map region_positions; /* From a region's name to its position, once it is indexed. */
};

/* Divides each value that is no ratio, and the counts of its functions. */
void values_divide(value_vec *values, uint64_t divisor);

/* Lets the regions be found by their names. More may be added, and it is then called again. */
void counts_index_regions(struct arena *arena, struct counts *counts);

/* What was counted in one interval of -I, which ended `time_ns` after the start. */
struct tick {
    int64_t time_ns, length_ns;
    struct counts counts;
};

/* How to read a set of metrics that -M asked for. */
struct guide {
    const char *name, *text;
};

struct result {
    struct run_info run;
    number_vec time_samples[TIMES]; /* With -r, each run's figures. run.times has their means. */
    bool no_inherit;
    int64_t delay_ns;
    unsigned runs;   /* It is 0 without -r. */
    unsigned passes; /* It is 0 without --passes. */

    struct counts counts;
    struct trend *trends; /* With -I, there is one for each value; otherwise NULL. */
    VEC(struct guide) guides;
};

/* Makes the value unavailable, unless it already is. */
void value_refuse(struct value *value, struct reason reason);

/* Returns what still describes a value that has no number, with that reason. */
struct value value_without_number(const struct value *value, struct reason reason);
void value_add_note(struct arena *arena, struct value *value, const char *note);

/* Returns why --strict does not accept the value, or NULL if it does. */
const char *value_strict_failure(struct arena *arena, const struct value *value);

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

/* The names that JSON and CSV use. NULL stands for null. */
extern const char *const stability_names[STABILITIES];
extern const char *const status_names[STATUS_UNAVAILABLE + 1];
extern const char *const source_names[SOURCE_MODELLED + 1];
extern const char *const scope_names[SCOPE_ALL + 1];
extern const char *const match_names[MATCH_APPROXIMATE + 1];
/* The JSON key of each of a run's figures. */
extern const char *const time_keys[TIMES];
