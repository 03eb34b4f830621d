/* The call graph's hooks for signals, and for switches between stacks. */
#pragma once

#include "translator/tools/stack_switch.h"

void call_switch_enter_handler(struct thread *thread, uint64_t pc, uint64_t stack);
void call_switch_leave_handler(struct thread *thread);
void call_switch_stack(struct thread *thread, const struct stack_switch *change);
