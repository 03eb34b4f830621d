/* Turns what Zydis knows of an instruction into its form. Used by the build and by tests. */
#pragma once

#include <Zydis/Zydis.h>

#include "translator/x86/form.h"

struct form describe(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operands);
