/* Decodes one instruction. */
#pragma once

#include "translator/arm64/instruction.h"

struct instruction decode(uint64_t pc, uint32_t word);
