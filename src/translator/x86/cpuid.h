/* What the program is told about the CPU. */
#pragma once

#include "translator/thread/thread.h"

void cpu_emulate_cpuid(struct thread *thread);
void cpu_emulate_xgetbv(struct thread *thread);
/* AT_HWCAP for the fixed CPU. */
uint64_t cpu_fixed_capabilities(void);
/* Whether the host runs the `loop` instruction as fast as any other branch. */
bool cpu_has_fast_loop(void);
