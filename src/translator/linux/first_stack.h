/* The program's first stack, laid out to the byte as the kernel would, over the engine's. */
#pragma once

#include "translator/thread/thread.h"

/* What the kernel left on the stack for the engine. */
struct startup {
    char **argv, **envp; /* the program's: without what is meant for the engine */
    size_t argc, envc;
    const uint64_t *auxv;
};

/* A program or its loader, once it is mapped. */
struct image {
    uint64_t bias, start, end, entry;
    uint64_t segments, segment_count;
    bool has_executable_stack;
};

/* Sets the thread's stack pointer. Nothing that `startup` points to holds afterwards. */
void stack_build(struct thread *thread, const char *name, const struct startup *startup,
                 const struct image *program, uint64_t loader_base);
