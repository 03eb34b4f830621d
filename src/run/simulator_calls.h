/* From the simulator's counts for each call site, to a profile's. */
#pragma once

#include "profile/stacks.h"
#include "simulate/code_reader.h"

struct counted_call {
    struct frame site, callee; /* The site has no binary if the callee begins a stack. */
    uint32_t thread;
    struct sim_call_amounts amounts;
};
typedef VEC(struct counted_call) counted_call_vec;

/* Adds the SIM_CALL record that was last read, unless it is a jump within one function. */
void simulator_read_call(struct arena *arena, counted_call_vec *calls, struct code_reader *reader,
                         uint32_t thread);

/* Returns how many functions of generated code were entered at several places. */
size_t simulator_add_calls(struct arena *arena, struct stacks *stacks, counted_call_vec *calls);
