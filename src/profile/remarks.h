/* Says what a profile lacks, how much of it, and what to do about that. */
#pragma once

#include "profile/stacks.h"

struct binary_coverage {
    const struct binary *binary;
    bool has_unnamed;
    uint64_t unnamed; /* The weight of the samples in its code that has no name. */
};
typedef VEC(struct binary_coverage) binary_coverage_vec;

/* With `keeps_scripts`, it gives no advice about names that will not be shown. */
void remark_on_names(struct arena *arena, struct profile *profile,
                     const binary_coverage_vec *coverage, bool keeps_scripts);

/* Also marks the paths that were cut short, and sums them. The functions must have their names. */
void remark_on_stacks(struct arena *arena, struct profile *profile, const struct stacks *stacks,
                      uint32_t stack_size);

/* Returns a share such as "12%", which is never "0%" for a part that is not 0. */
const char *remark_share(struct arena *arena, uint64_t part, uint64_t whole);
