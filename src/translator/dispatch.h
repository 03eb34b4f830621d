/* The engine's main loop: from an exit of translated code to the trace that comes next. */
#pragma once

#include "translator/thread/thread.h"

/* Called by the gate, with the program's registers in `thread`. Sets `resume` and returns. */
void dispatch(struct thread *thread);
