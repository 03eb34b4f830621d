/* A system call of the program's, and the form of the rows of linux/syscall_table.c. */
#pragma once

#include "translator/base/runtime.h"

struct system_call {
    struct thread *thread;
    const struct call_type *type;
    long number;
    uint64_t arguments[6];
    long result; /* once it has been made */
};

enum call_trait {
    CALL_MAY_BLOCK = 1 << 0, /* it can wait for another thread or process, a timer or a device */
    CALL_READS_CLOCK = 1 << 1,
    CALL_IN_VDSO = 1 << 2,         /* a native run mostly gets the answer without the kernel */
    CALL_MAY_NOT_RETURN = 1 << 3,  /* as exit, exec and rt_sigreturn */
    CALL_WRITES_ANYWHERE = 1 << 4, /* its buffers are too many or too deeply nested to describe */
};

/* How to find a buffer that the kernel writes. `address` and `count` are numbers of arguments. */
struct call_output {
    enum {
        OUTPUT_NONE,
        OUTPUT_OBJECT,   /* `size` bytes */
        OUTPUT_ARRAY,    /* `count` items of `size` bytes */
        OUTPUT_FILLED,   /* the same, of which the result tells how many were written */
        OUTPUT_PACKED,   /* a byte for each `size` of `count`, rounded up to words */
        OUTPUT_MEASURED, /* as many bytes as the int at `count` says, and that int */
        OUTPUT_VECTOR,   /* `count` of struct iovec, of which the result tells the bytes written */
        OUTPUT_MESSAGE,  /* a struct msghdr, and all that it points to */
        OUTPUT_MESSAGES, /* `count` of struct mmsghdr, likewise */
    } kind : 7;
    bool is_uncertain : 1; /* only some operations write it, and in others it is no address */
    uint8_t address : 4, count : 4;
    uint16_t size;
};

struct call_type {
    /* Returns the call's result, or CALL_NOT_MADE. */
    long (*handler)(const struct system_call *call);
    unsigned traits;
    struct call_output outputs[4];
};

typedef void call_visitor(const struct system_call *call, uint64_t address, uint64_t size);

/* Before the call: visits every buffer that it may write. */
void call_visit_outputs(const struct system_call *call, call_visitor *visit);
/* After it: visits the buffers that it is known to have written, as far as it has. */
void call_visit_written(const struct system_call *call, call_visitor *visit);
