/* Emits the code with which a trace makes sure that the program's code is still as it was. */
#pragma once

#include "translator/arm64/decoded_trace.h"

/* It comes first in the trace. `exit` leads back to the trace's start; its kind is filled in. */
void code_checks_emit(const struct decoded_trace *decoded, struct exit exit);
