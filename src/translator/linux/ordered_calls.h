/* Makes the program's system calls while threads take turns (turns/turns.h). */
#pragma once

#include "translator/base/system_call.h"

/* In place of the call's own handler, which it uses for all that cannot wait or tell the time. */
long ordered_call(const struct system_call *call);
/* Adds to the thread's work for the bytes that the call has moved, or the child that it started. */
void ordered_call_finish(const struct system_call *call);
