/* Delivering a held signal to the program as the kernel would, and returning from its handler. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

/* Acts on the signal that the thread holds, and then dispatches. */
_Noreturn void delivery_begin(struct thread *thread);

/* The handlers of system calls. The first returns only if a signal has to be delivered first. */
long delivery_sigreturn(const struct system_call *call);
long delivery_sigaltstack(const struct system_call *call);
