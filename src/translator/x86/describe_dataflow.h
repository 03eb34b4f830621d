/* Run by the build: from what Zydis says of an instruction to what sim-cycles needs of it. */
#pragma once

#include <Zydis/Zydis.h>

#include "translator/x86/dataflow.h"

struct dataflow describe_dataflow(const ZydisDecodedInstruction *in,
                                  const ZydisDecodedOperand *operands);
