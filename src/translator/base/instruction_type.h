/* What is the same about instructions on every CPU. The CPU's folder defines the table. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Where control goes after an instruction. */
enum flow {
    FLOW_NEXT = 1,
    FLOW_CONDITIONAL,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
    FLOWS,
};

/* What the tools know of an instruction. A step's `type` is an index into `instruction_types`. */
struct instruction_type {
    uint8_t flow;
    bool loads, stores;
    bool is_fma;
    bool pops_arguments; /* a return that takes more than its address off the stack */
    uint8_t arithmetic;  /* the sim_quantity that counts it, if `operations` is not 0 */
    uint8_t operations;  /* on floating-point numbers */
    uint8_t padding;
};
extern const struct instruction_type instruction_types[];
