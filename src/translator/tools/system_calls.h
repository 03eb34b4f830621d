/* Counts the system calls that a native run would make. */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool system_calls_tool;

/* Whether a native run would have had the answer from the vDSO, without entering the kernel. */
bool vdso_would_answer(const struct system_call *call);
