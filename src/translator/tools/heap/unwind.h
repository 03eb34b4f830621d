/*
 * Finds the stack of an allocation. The call graph has it ready, but following every call takes
 * several times as long as the program. So unless that is on anyway, the stack is unwound at each
 * allocation, by the files' unwinding tables (unwind_rules.h). Either way the answer
 * is the id of a SIM_PATH record.
 */
#pragma once

#include "translator/thread/thread.h"

/*
 * At a function's first instruction, with ledger_lock(). Returns 0 if a rule is missing, which
 * unwind_learn() then has to read.
 */
uint32_t unwind_path_id(const struct thread *thread, const struct frame_registers *from);

/* These two need engine_lock as well. The second is for when a file has been mapped. */
uint32_t unwind_learn(const struct thread *thread, struct frame_registers from);
void unwind_forget_unmapped(void);
