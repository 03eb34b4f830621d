/* What libhwcount asks from within the program: see enum sim_request. */
#pragma once

#include "translator/thread/thread.h"

/* %rax points to the request and its arguments, and the answer goes in %rdx. */
void requests_answer(struct thread *thread);

/* Both need engine_lock. */
void requests_thread_begins(struct thread *child, const struct thread *parent);
void requests_thread_ends(struct thread *thread);
