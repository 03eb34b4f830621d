/* Lists a file's code in the form that the simulator asks for: sorted, and without overlaps. */
#pragma once

#include "symbols/function_ranges.h"
#include "sys/sim_protocol.h"

typedef VEC(struct sim_range) sim_range_vec;

/* What it means when the simulator passes a range's entry. A range's `name` is one's position. */
struct entry_meaning {
    uint64_t names; /* A bit for each name of --inside. */
    enum range_role role;
    const char *twin; /* As in struct function_range. */
};
typedef VEC(struct entry_meaning) entry_meaning_vec;

/* What the simulator does when a function is entered, and when it returns. */
struct hook {
    const char *symbol; /* As it stands in the file, where * is wild. NULL ends a list. */
    struct sim_action at_entry, at_return;
};

/* Appends the entries of the functions that are hooked. Sets a bit in `found` for each hook. */
void range_table_add_hooks(struct arena *arena, struct binary *binary, const struct hook *hooks,
                           sim_range_vec *ranges, uint64_t *found);

/* Returns the position of the meaning, which is added if it is new. */
uint32_t range_meaning_index(struct arena *arena, entry_meaning_vec *meanings,
                             struct entry_meaning meaning);

/* Appends every function and stub, divided as a profile divides them. */
void range_table_add_functions(struct arena *arena, struct binary *binary, sim_range_vec *ranges);

/* Appends the code of the functions that `names` mean, and adds to `meanings` what that needs. */
void range_table_add_inside(struct arena *arena, struct binary *binary, const string_vec *names,
                            entry_meaning_vec *meanings, sim_range_vec *ranges);
