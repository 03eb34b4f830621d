/* Runs the instructions that emit.h emits, on the registers of an interrupted thread. */
#pragma once

#include "translator/arm64/context.h"

/* Runs the one at the context's pc. It reaches only the engine's memory. */
void interpret(struct context *context);
