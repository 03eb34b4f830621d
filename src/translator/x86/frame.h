/* Signal frames on the program's stack, as the kernel would make them, with its own addresses. */
#pragma once

#include "translator/thread/thread.h"

/* Acts on the signal that the thread holds. It goes on by way of gate_dispatch. */
_Noreturn void frame_deliver(struct thread *thread);
/* rt_sigreturn. It returns only if a signal has to be delivered first. */
long frame_return(struct thread *thread);
long frame_sigaltstack(struct thread *thread, const uint64_t *arguments);

bool frame_is_on_signal_stack(const struct thread *thread, uint64_t address);
/* Of the vector state that the kernel has saved at `state`. */
uint32_t frame_vector_size(const uint8_t *state);
