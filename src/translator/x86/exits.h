/* The ways out of a trace: emitting them, and completing the program's state after one. */
#pragma once

#include "translator/x86/emit.h"

/* Emits the jump of an exit that can be linked. */
void emit_exit(struct code *c, enum condition condition, struct exit exit);
/* Tells the tools of the repeated instruction that ends the trace, as far as it has got. */
void exits_finish_repeat(struct thread *thread, const struct trace *trace);
/* Ends a stub with the jump of a direct exit, and returns its index. */
uint32_t emit_stub_exit(struct exit onward);
