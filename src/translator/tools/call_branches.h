/* Works out what a call, a return or a jump means for a thread's stack of calls. */
#pragma once

#include "translator/tools/thread_calls.h"

/* A stack pointer that moves down by less than this, or a return that is off by less, stays. */
#define SMALL_MOVE (4 * KIB)
/* A jump from further below its frame is on another stack, even if no switch has been seen. */
#define LARGEST_FRAME (1024 * KIB)

/* A call, a return or a jump that has just been made. */
struct call_branch {
    enum flow flow;
    struct code_address site;
    uint64_t return_address, target, stack;
    uint32_t info; /* of its entry in the log, or 0 */
};

/* Deals with any branch, however odd. */
void call_branch_follow(struct thread_calls *calls, const struct call_branch *branch);
