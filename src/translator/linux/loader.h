/* Does the kernel's part of an exec for the program: maps it, and makes its first stack. */
#pragma once

#include "translator/linux/first_stack.h"

/* Sets the thread's first registers. `name` is what exec was given. False without memory. */
bool loader_start(struct thread *thread, int fd, const char *name, const struct startup *startup);
