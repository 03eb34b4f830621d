/* Works out what it means that the program has loaded its stack pointer. */
#pragma once

#include "translator/thread/thread.h"

struct stack_switch {
    enum {
        SWITCH_FOR_CALL,     /* it calls a function on the other stack, as Go does for C code */
        SWITCH_FOR_TRANSFER, /* it returns or jumps there, as longjmp and coroutines do */
        SWITCH_TO_GOROUTINE,
        SWITCH_TO_SCHEDULER, /* Go's, from a goroutine, by a call that does not return */
    } kind;
    uint64_t from;               /* the stack pointer before */
    struct goroutine *goroutine; /* that is entered or left */
    uint64_t distance;           /* by which the entered one's stack has moved since it last ran */
    uint64_t bounds[2];          /* of that stack now */
};

/* Both need engine_lock. The tools hear of the switch between the two calls. */
struct stack_switch stack_switch_begin(const struct thread *thread);
void stack_switch_end(struct thread *thread, const struct stack_switch *change);
