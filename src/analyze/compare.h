/* Compares the results of several commands with that of the first. */
#pragma once

#include "analyze/limits.h"

struct compare_result {
    string_vec commands; /* As typed, with the parameters filled in. */
    string_vec names;    /* What the report calls each command. */
    VEC(struct result) results;
    bool is_interleaved; /* Each round ran every command, so their samples are paired. */
    double threshold;
    limit_vec limits; /* Empty without --max-increase, and in a saved comparison. */

    /* For each command but the first, there is one for each row. */
    comparison_vec comparisons;
    bool is_judged;
    enum check_verdict verdict;
    string_vec warnings;
};

/* One thing that is compared: elapsed time or an event, in the whole run or in a region. */
struct compare_row {
    const char *region, *event;
};
typedef VEC(struct compare_row) compare_row_vec;

/* Returns the rows: elapsed time if it was taken, the events, and then each region's events. */
compare_row_vec compare_rows(struct arena *arena, const struct compare_result *compared);

/* Fills in the comparisons and the verdict from the results. */
void compare_judge(struct arena *arena, struct compare_result *compared);

/* Returns the comparison of a row for the command at `index`, or NULL for the first command. */
const struct comparison *compare_at(const struct compare_result *compared, size_t index,
                                    size_t row);

/*
 * Returns the largest half-width of an interval, as a share of its ratio and in units of its
 * threshold. It is infinite while one is unbounded. With limits, only what they judge counts.
 */
double compare_widest(const struct compare_result *compared);
