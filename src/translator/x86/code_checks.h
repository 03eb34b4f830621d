/* The code with which a trace makes sure, as it is entered, that it may still be run. */
#pragma once

#include "translator/x86/decoded_trace.h"

/* Emits nothing for code that is known not to change. */
void code_checks_emit(struct code *c, const struct trace *trace,
                      const struct decoded_trace *decoded);
