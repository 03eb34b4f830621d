/* Describes an x86 instruction in the terms of sim-cycles. */
#pragma once

#include "translator/tools/cycles/operations.h"
#include "translator/x86/decode.h"

struct instruction_summary summarize(const struct instruction *in);
