/* What the program is told about the CPU. */
#pragma once

#include "translator/x86/cpu.h"

void cpuid_emulate(struct cpu *cpu);
void cpuid_emulate_xgetbv(struct cpu *cpu);
/* Whether the host runs the `loop` instruction as fast as any other branch. */
bool cpuid_has_fast_loop(void);
bool cpuid_has_protection_keys(void);
