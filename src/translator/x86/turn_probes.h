/* What translated code does so that threads can take turns (turns/turns.h). */
#pragma once

#include "translator/x86/emit.h"

/* Returns the exit that has to follow the instruction for the sake of turns, or EXIT_DIRECT. */
enum exit_kind turn_probes_exit_after(const struct instruction *in);

/* Whether a turn can end before the instruction, which must then start a trace. */
bool turn_can_end_before(const struct instruction *in);
/* Precedes such an instruction, and leaves by `exit` when turns/starvation.h wants that. */
void turn_probes_emit_stop(struct code *c, struct exit exit);

/* Precedes a rep instruction, whose bytes take time by the clock although it counts as one. */
void turn_probes_emit_repeat(struct code *c, const struct instruction *in);

/*
 * These two leave for the engine if the thread's work has reached its limit. Otherwise the first
 * goes on by `onward`, an EXIT_DIRECT whose index it returns, and the second to a landing.
 */
uint32_t turn_probes_emit_exit(struct code *c, struct exit onward);
void turn_probes_emit_lookup(struct code *c, const struct instruction *branch, bool is_inside);

/*
 * Follows the count of a whole run before `step`, whose last addition was to the work. `has_flags`
 * says that this addition has set the flags. Otherwise they are the program's, and are kept.
 */
void turn_probes_emit_early_test(struct code *c, struct exit exit, unsigned step, bool has_flags);
