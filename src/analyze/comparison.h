/* One value against another: their ratio, its interval, and what that says. */
#pragma once

#include "event/db.h"
#include "result/result.h"

/* Where the interval of a ratio lies: beyond the threshold, inside it, or across it. */
enum verdict { VERDICT_INCONCLUSIVE, VERDICT_LOWER, VERDICT_SAME, VERDICT_HIGHER, VERDICTS };
extern const char *const verdict_names[VERDICTS];

/* Whether a rise stayed within its limit. These are the exit statuses too. */
enum check_verdict { CHECK_PASS, CHECK_REGRESSION, CHECK_INCONCLUSIVE, CHECK_VERDICTS };
extern const char *const check_verdict_names[CHECK_VERDICTS];

struct comparison {
    const char *command;
    size_t index; /* The position of the command among those that are compared. */
    const char *event;
    const char *region; /* NULL for the whole run. */

    const char *unit;
    struct number before, after;
    unsigned turn_lengths; /* If not 0, those are means over so many lengths of a turn. */
    bool has_ratio;
    double ratio;
    struct interval interval;
    struct reason reason; /* Why there is no ratio or no interval, if so. */

    double threshold; /* As a share of 1. It is the limit if the comparison is judged. */
    unsigned floor;   /* A change of at most so much is within the threshold too. */
    enum verdict verdict;
    bool is_judged;
    bool is_only_shown; /* A check has it beside those that it judges. */
    enum check_verdict check;
};
typedef VEC(struct comparison) comparison_vec;

/* The values are paired if their samples were taken in the same rounds. */
struct comparison comparison_of(const struct value *base, const struct value *other,
                                bool are_paired, double threshold);

/* Returns the built-in event that the value's name stands for, whatever its modifiers; or NULL. */
const struct db_event *value_builtin(const struct value *value);

/* Returns the change that is too small to judge in this value's event, or 0. */
unsigned value_floor(const struct value *value);

/* Returns the verdict for a known interval. A negative base turns higher and lower around. */
enum verdict verdict_of(struct interval interval, double threshold, bool is_base_negative);

/* Takes the threshold as a limit on the rise, and fills in `check`. */
void comparison_judge(struct comparison *comparison);

/* Returns the worst verdict of those that are judged. A regression is worse than a doubt. */
enum check_verdict comparisons_verdict(const comparison_vec *comparisons);

/* Did any that is judged fall by more than its limit? */
bool comparisons_have_improved(const comparison_vec *comparisons);

/*
 * Returns the value's name. If several of `values` have that name, it is followed by what tells
 * them apart: the modifiers of the value's group, and its filter.
 */
const char *value_key(struct arena *arena, const value_vec *values, const struct value *value);

/* Returns the value with that name or key, or NULL. */
const struct value *values_find(const value_vec *values, const char *key);

/* Returns the region with that name, or NULL. The result is of a series, or was loaded. */
const struct row *result_region(const struct result *result, const char *name);

/*
 * Returns the value of an event or of "elapsed", in a region or in the whole run if that is NULL.
 */
struct value result_value(const struct result *result, const char *region, const char *event);
