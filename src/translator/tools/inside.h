/*
 * Whether a thread is inside a function of --inside, where its stack pointer alone does not tell.
 * A function is left when its stack is, and goes on when that stack is resumed, on any thread.
 */
#pragma once

#include "translator/thread/thread.h"

/*
 * A return or a jump has landed above the function's frame, and it was not the function's return.
 */
bool inside_is_on_other_stack(const struct thread *thread);

/* The rest need engine_lock. The thread has just loaded %rsp, which was `from`. */
void inside_call_on_stack(struct thread *thread, uint64_t from);
void inside_transfer(struct thread *thread, uint64_t from);
void inside_leave_goroutine(struct thread *thread, struct goroutine *goroutine);
/* Its stack has moved by `distance` since it last ran. */
void inside_enter_goroutine(struct thread *thread, const struct goroutine *goroutine,
                            uint64_t distance);
