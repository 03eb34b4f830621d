/* Does the kernel's part of an exec for the program: maps it, and makes its first stack. */
#pragma once

#include "translator/thread/thread.h"

/* What the kernel left on the stack for the engine. */
struct startup {
    char **argv, **envp; /* the program's: without what is meant for the engine */
    size_t argc, envc;
    const uint64_t *auxv;
};

/* Sets the thread's first registers. `name` is what exec was given. False without memory. */
bool loader_start(struct thread *thread, int fd, const char *name, const struct startup *startup);
