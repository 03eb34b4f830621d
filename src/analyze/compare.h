/* One value against another, and commands against the first. */
#pragma once

#include "result/result.h"

enum verdict { VERDICT_INCONCLUSIVE, VERDICT_LOWER, VERDICT_SAME, VERDICT_HIGHER, VERDICTS };
extern const char *const verdict_names[VERDICTS];

struct comparison {
    const char *command, *event;
    size_t index; /* of the command */
    bool has_ratio;
    double ratio;
    struct interval interval;
    enum verdict verdict;
    double threshold;     /* as a share */
    struct reason reason; /* Why there is no ratio or no interval, if so. */
};
typedef VEC(struct comparison) comparison_vec;

/* `are_paired` if their samples were taken in the same rounds. */
struct comparison comparison_of(const struct value *base, const struct value *other,
                                bool are_paired, double threshold);

struct compare_result {
    string_vec commands; /* as typed */
    VEC(struct result) results;
    comparison_vec comparisons;
    double threshold;
    string_vec warnings;
};

/* Elapsed time, if it was taken, and then the events. */
value_vec compare_values(struct arena *arena, const struct result *result);

/* Fills in the comparisons from the results. */
void compare_judge(struct arena *arena, struct compare_result *compared);

/* The largest half-width as a share of its ratio; infinite while one is unbounded. */
double compare_widest(const struct compare_result *compared);
