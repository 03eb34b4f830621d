/* Describes an x86 instruction in the terms of sim-cycles. */
#pragma once

#include "translator/tools/cycles/operations.h"
#include "translator/x86/decode.h"

/* `is_taken` is for a conditional branch: the way that its trace goes on. */
struct instruction_summary summarize(const struct instruction *in, bool is_taken);
