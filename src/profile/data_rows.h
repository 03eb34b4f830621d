/* Sums the misses of a simulated profile by the data that they were in. */
#pragma once

#include "result/profile.h"
#include "sys/sim_protocol.h"

struct data_piece {
    enum sim_data kind;
    const char *name, *file; /* Only for a variable. */
    const uint32_t *stack;   /* The locations that allocated or mapped it, the innermost first. */
    size_t depth;
};

/* What one instruction caused of one event in one piece. */
struct data_touch {
    const struct data_piece *piece;
    size_t event;
    uint32_t location;
    uint64_t amount;
    uint64_t line; /* This and the rest are as in struct sim_touch. */
    int64_t line_in_data;
    uint64_t bytes_of_line;
};
typedef VEC(struct data_touch) data_touch_vec;

/* Fills in the `data` of each event that has touches. The profile must have its names by now. */
void profile_add_data_rows(struct arena *arena, struct profile *profile,
                           const data_touch_vec *touches);
