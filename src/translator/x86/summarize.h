/* Describes an x86 instruction in the terms of sim-cycles. */
#pragma once

#include "translator/tools/cycles/operations.h"
#include "translator/x86/decode.h"

struct instruction_summary summarize(const struct instruction *in);
/* Whether it reads and writes memory as one act. */
bool instruction_is_atomic(const struct instruction *in);
