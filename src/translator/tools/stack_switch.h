/*
 * Works out what it means that the program has loaded its stack pointer.
 *
 * Coroutines such as Python's greenlets all run on the thread's own stack. A switch between them
 * saves the frames, moves the stack pointer, and copies the next one's frames over the old. The
 * tools hear of it twice: while the old frames are still there, and once the new ones are.
 *
 * A new coroutine of that kind begins with no switch, as a plain callee of the one that starts it.
 * That shows only when the starter is resumed, at a place where no stack has been left.
 */
#pragma once

#include "translator/thread/thread.h"

struct stack_switch {
    enum {
        SWITCH_FOR_CALL,     /* it calls a function on the other stack, as Go does for C code */
        SWITCH_FOR_TRANSFER, /* it returns or jumps there, as longjmp and coroutines do */
        SWITCH_TO_GOROUTINE,
        SWITCH_TO_SCHEDULER, /* Go's, from a goroutine, by a call that does not return */
        SWITCH_BEFORE_COPY,
        SWITCH_AFTER_COPY,
    } kind;
    uint64_t from;               /* the stack pointer before */
    struct goroutine *goroutine; /* that is entered or left */
    uint64_t distance;           /* by which the entered one's stack has moved since it last ran */
    uint64_t bounds[2];          /* of that stack now */
};

/* All of these need engine_lock. */

/* Whether a copy can end at `pc`, which then needs a hook; and whether the thread's has just ended.
 */
bool stack_switch_is_hook(uint64_t pc);
bool stack_switch_has_copied(const struct thread *thread);

/* The tools hear of the switch between these two calls. */
struct stack_switch stack_switch_begin(const struct thread *thread);
void stack_switch_end(struct thread *thread, const struct stack_switch *change);
