/* Emits the code that logs a trace's last branch for the call graph. */
#pragma once

#include "translator/x86/decoded_trace.h"

/* Whether the trace ends in a branch that the call graph has to know. */
bool call_log_is_needed(const struct decoded_trace *decoded);

/*
 * At the start of such a trace, unless log_begin() comes there: leaves if the log is full. It sets
 * the trace's entry unless code precedes.
 */
void call_log_emit_check(struct code *c, struct trace *trace, bool follows_code);

/*
 * Once the branch has pushed or popped, and before it goes to its target. An indirect one has
 * borrowed %rax and %rcx, and has its target in %rax.
 */
void call_log_emit(struct code *c, const struct decoded_trace *decoded);
