/*
 * Evaluates the DWARF expressions that unwinding tables use for signal frames and realigned stacks.
 */
#pragma once

#include "symbols/unwind_rules.h"

/* A frame's registers, and the copy of the stack that they point into. */
struct frame_state {
    struct registers registers;
    uint64_t cfa;
    uint64_t stack_address;
    const char *stack;
    size_t stack_size;
    bool ran_out; /* A read went past the end of the copy. */
};

/* Each returns false if the value is not known. */
bool frame_state_register(const struct frame_state *state, uint64_t number, uint64_t *value);
bool frame_state_read(struct frame_state *state, uint64_t address, uint64_t *value);

/* Returns the CFA, or the register's value, that the rule's expression gives. */
bool dwarf_expression_evaluate(struct frame_state *state, const struct register_rule *rule,
                               uint64_t *value);
