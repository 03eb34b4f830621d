/* Emits traces, and the stubs that lead to them. All needs engine_lock, and room in the cache. */
#pragma once

#include "translator/cache/code_cache.h"

/* NULL if the instruction at `pc` cannot be translated; `refused` is then that instruction. */
struct trace *translate(uint64_t pc, bool is_inside, struct instruction *refused);

/* Each of these returns the exit by which the new stub goes on, still to be linked. */

/* Emits the code that counts a side exit, and sends the exit there. */
uint32_t translate_side_stub(uint32_t exit);
/* Emits the code at which indirect branches to `pc` arrive. */
uint32_t translate_landing(uint64_t pc, bool is_inside);
