/* Judges a new result against a saved baseline. */
#pragma once

#include "analyze/check_value.h"
#include "analyze/functions.h"

struct check_result {
    const char *baseline; /* The file's name. */
    bool is_updated;
    enum check_verdict verdict;
    comparison_vec comparisons;
    change_vec causes;      /* For a regression: the functions that moved most. */
    string_vec explanation; /* Sentences that say why the verdict is what it is. */
    struct result result;
};

/*
 * Fills in the comparisons, the verdict and the causes from checked->result. Fails if a value is
 * missing, or was not obtained as the baseline's was.
 */
int check_judge(struct arena *arena, const struct check_task *task, struct check_result *checked,
                struct error *error);
