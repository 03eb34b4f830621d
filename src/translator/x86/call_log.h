/*
 * Emits the code that logs calls, returns and jumps for the call graph.
 *
 * A direct branch is logged within its own step, so that a trace can go on after it. Any other is
 * the trace's last step, and is logged at its end. So is every one while log_is_on().
 */
#pragma once

#include "translator/x86/emit.h"

/* Whether the call graph has to know that the instruction, if it is not indirect, leads to `next`.
 */
bool call_log_is_needed(const struct instruction *in, const struct step *step, uint64_t next);
bool call_log_is_within_step(const struct instruction *in);

/* The state of logging as one trace is emitted. */
struct call_logger {
    struct code *code;
    const struct trace *trace;
    const struct instruction *instructions;
    uint64_t next;         /* where the last one leads, unless it is indirect */
    unsigned logged_steps; /* whose cost is in the log already */
    bool holds_offset;     /* %rcx still has the log's offset, from the check */
};

/* For these two, %rax and %rcx must have been borrowed. */

/* Before the step `index` has done anything: if the log is full, has the engine read it first. */
void call_log_emit_check(struct call_logger *log, unsigned index);
/* Once the step has pushed or popped. An indirect branch has its target in %rax, and keeps it. */
void call_log_emit(struct call_logger *log, unsigned index);
