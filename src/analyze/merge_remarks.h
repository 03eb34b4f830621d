/*
 * The warnings and notes of a merged result: those of its parts, and those about their differences.
 */
#pragma once

#include "base/map.h"
#include "result/result.h"

/* How many results have some property, and the first of them. */
struct occurrence {
    size_t count;
    const char *first_file;
};

struct merge_remarks {
    size_t results;
    struct map warnings, notes; /* Each maps a text to its occurrence. */
    size_t left_out;
    struct map ranks;

    /* The others are compared with the first result. */
    const char *first_file;
    uint64_t command;

    struct occurrence failures, repeated_ranks, other_commands;
};

void remarks_add(struct arena *arena, struct merge_remarks *remarks, const char *file,
                 const struct result *result);
void remarks_finish(struct arena *arena, const struct merge_remarks *remarks, string_vec *warnings,
                    string_vec *notes);
