/* What libhwcount asks from within the program: see enum sim_request. */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool requests_tool;

/* After EXIT_REQUEST. It takes engine_lock itself where it needs that. */
void requests_answer(struct thread *thread);
