/* Describes instructions to the model of sim-cycles. */
#pragma once

#include "translator/arm64/cpu.h"
#include "translator/tools/cycles/operations.h"

struct instruction_summary summarize(const struct instruction *in);
