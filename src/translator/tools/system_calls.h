/* Counts the system calls that a native run would make. */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool system_calls_tool;

/* Whether a native run would have had the answer from the vDSO, without entering the kernel. */
bool vdso_would_answer(const struct system_call *call);
/* Counts SIM_SYSCALLS or SIM_CYCLES_KERNEL, for the step and for the call's number. */
void system_call_count(const struct system_call *call, const struct step *step,
                       enum sim_quantity quantity, int64_t amount);
