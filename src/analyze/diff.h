/* What changed between two saved results, suites or profiles. */
#pragma once

#include "analyze/suite.h"
#include "base/error.h"
#include "result/profile.h"

struct diff {
    const char *old_file, *new_file;
    change_vec events;
    bool has_functions;
    const char *event;          /* What the functions' figures count. */
    enum profile_order measure; /* Which of their figures is compared. */
    change_vec functions;
    change_vec lines; /* With --lines, those of the functions that changed. */
    string_vec warnings;
};

/* Each fills in all but the files' names, with the largest change first. */
void diff_results(struct arena *arena, const struct result *older, const struct result *newer,
                  struct diff *diff);
void diff_suites(struct arena *arena, const struct suite_result *older,
                 const struct suite_result *newer, struct diff *diff);
/*
 * Compares diff->measure, and with `has_lines` the `lines` of the functions. Fails if the profiles
 * are of different events, or lack that measure.
 */
int diff_profiles(struct arena *arena, const struct profile *older, const struct profile *newer,
                  bool has_lines, struct diff *diff, struct error *error);
