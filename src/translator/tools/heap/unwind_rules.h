/*
 * Reads from a module's .eh_frame how to get from a frame to its caller's. hwcount has elfutils for
 * that, but a large program needs many thousand rules, and on a busy machine each question to
 * hwcount takes milliseconds.
 */
#pragma once

#include "translator/base/runtime.h"

/* From what the top of a frame is found, which is its caller's stack pointer. */
enum frame_base {
    FROM_STACK,         /* the stack pointer, plus `top` */
    FROM_FRAME_POINTER, /* likewise */
    FROM_SAVED,         /* the word at that place; the frame pointer points to the caller's */
    FROM_SIGNAL,        /* the frame is a signal's */
    FROM_NOTHING,       /* it takes a register or an expression that is not followed */
    FROM_START,         /* the function begins a stack */
};

struct unwind_rule {
    enum frame_base base;
    int32_t top;
    int32_t return_address, frame_pointer; /* offsets from the top, or 0 if they are not saved */
};

/* Code without a table is taken to keep a frame pointer. Needs engine_lock. */
struct unwind_rule unwind_rule_at(uint16_t module, uint64_t pc);
