/* Emits the code that logs a trace's last branch for the call graph. */
#pragma once

#include "translator/arm64/decoded_trace.h"

/* Whether the trace ends in a branch that the call graph has to know. */
bool call_log_is_needed(const struct decoded_trace *decoded);
/* Just before the branch goes to its target. */
void call_log_emit(const struct decoded_trace *decoded);
