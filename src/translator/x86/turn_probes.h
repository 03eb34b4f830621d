/* What translated code does so that threads can take turns (turns/turns.h). */
#pragma once

#include "translator/x86/emit.h"

/* Returns the exit that has to follow the instruction for the sake of turns, or EXIT_DIRECT. */
enum exit_kind turn_probes_exit_after(const struct instruction *in);

/*
 * A check leaves for the engine if the thread's work has reached its limit. These two are for a
 * landing: the first emits the near jump that the second needs, which gives back %rax and %rcx.
 */
const uint8_t *turn_probes_emit_way_out(struct code *c, struct exit onward);
void turn_probes_emit_check(struct code *c, const uint8_t *way_out);
/* Emits a check, and then `onward`, which is an EXIT_DIRECT. Returns the index of that. */
uint32_t turn_probes_emit_exit(struct code *c, struct exit onward);
