/* /proc/self/exe, which the kernel takes to be the engine, and the program must see as its own. */
#pragma once

#include "translator/base/runtime.h"

/* `fd` is the program's file, and is closed; `name` is what exec was given. */
void exe_link_start(int fd, const char *name);
const char *exe_link_program(void);

/* Whether `path` is in the folder that /proc has for some other process. */
bool is_proc_of_another_process(const char *path);
/* Whether `path`, from the folder `at`, is this process's link to its executable. */
bool exe_link_is(int at, const char *path);
/* These write up to PATH_SIZE bytes: what that link should read, and a path to the same file. */
void exe_link_read(char *text);
void exe_link_redirect(char *path);
