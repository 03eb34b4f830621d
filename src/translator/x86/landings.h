/*
 * How an indirect branch finds its trace. It jumps through a table, by the low 16 bits of its
 * target, to a chain of landings. Each landing compares the target with its own address.
 */
#pragma once

#include "translator/x86/emit.h"

/* The target must be in %rax, and the program's %rax and %rcx in their spills. */
void landings_emit_lookup(struct code *c, bool is_inside);
/* The same state is needed here. If the target is `pc`, it goes on, and has changed only %rcx. */
void landings_emit_guess(struct code *c, uint64_t pc, const uint8_t *when_other);
/* At a call: fetches the table's slot for its return, for which a large program would wait. */
void landings_emit_prefetch(struct code *c, uint64_t pc, bool is_inside);
