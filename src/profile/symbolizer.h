/* Turns the stacks of addresses that a run gathered into a profile of named functions. */
#pragma once

#include "profile/stacks.h"

struct symbolizer_options {
    bool skips_debug_data; /* Neither lines nor inlined functions are wanted. */
    uint32_t stack_size;   /* The bytes of each stack that were copied, for a warning's advice. */
    bool keeps_scripts;    /* Only the functions of a script are wanted. */
};

/*
 * Fills in the functions, the paths and the event's sum, and warns of code without names and of
 * stacks that were cut short. The profile shares memory with the stacks. The binaries are closed.
 */
void profile_symbolize(struct profile *profile, struct stacks *stacks,
                       struct symbolizer_options options);
