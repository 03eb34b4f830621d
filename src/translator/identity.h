/* /proc/self/exe, which the kernel takes to be the engine, and the program must see as its own. */
#pragma once

#include "translator/runtime.h"

/* `fd` is the program's file, and is closed; `name` is what exec was given. */
void identity_start(int fd, const char *name);
const char *identity_program(void);

/*
 * If `path`, from the folder `at`, is this process's link to its executable: a path that leads to
 * the program's file. Otherwise NULL.
 */
const char *identity_redirect(int at, const char *path);
/* What that link should read. */
const char *identity_link(void);
