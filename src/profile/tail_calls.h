/* Puts back into sampled stacks the functions that left them by a tail call. */
#pragma once

#include "profile/stacks.h"

/* Zeroed, it has found none. */
struct tail_calls {
    struct arena arena;
    struct map gaps; /* From the ids of a caller and its callee to those of the frames between. */
    bool has_found;
};

/* Adds the missing frames to those of `stacks`, so it must come before they are named. */
void tail_calls_find(struct tail_calls *calls, struct stacks *stacks);

/* Puts those frames into the paths, whose locations must be the frames' ids, and frees `calls`. */
void tail_calls_insert(struct tail_calls *calls, struct arena *arena, struct profile *profile);
