/*
 * The CPU that a program is shown. The fixed one is a Neoverse N1, less whatever the host lacks.
 * Even the native one has no SVE, SME, MTE or instructions that copy memory, as the engine cannot
 * run those.
 */
#pragma once

#include "translator/base/runtime.h"

/* If the engine has its own answer to this mrs instruction, gives that and returns true. */
bool fixed_cpu_read(uint32_t word, uint64_t *value);
/* Whether the mrs instruction reads the CPU's clock. */
bool fixed_cpu_is_time_stamp(uint32_t word);
/* Whether the host has SVE or SME. Otherwise their instructions only raise SIGILL. */
bool fixed_cpu_hides_scalable(void);
