/* Emits the code that counts, in the cheapest way that leaves the program's state exact. */
#pragma once

#include "translator/tools/counts.h"
#include "translator/x86/decoded_trace.h"

/* The step before which to count the whole run; the step count stands for its very end. */
unsigned increments_choose_place(const struct decoded_trace *decoded);
/* Counts the whole run, just before `in`. */
void increments_emit_before(struct code *c, struct trace *trace, const struct instruction *in);
/* The same anywhere else, where `free` can be overwritten unless it is NO_REG. */
void increments_emit_with_register(struct code *c, struct trace *trace, enum reg free);
/* Returns where to enter the code. */
const uint8_t *increments_emit_side_exit(struct code *c, struct trace *trace,
                                         const struct exit *exit);
