/* Examines the program that a command names, without running it. */
#pragma once

#include "base/error.h"

/* Returns the file that execvp() would run, or NULL. */
const char *executable_find(struct arena *arena, const char *name);
/* The same for a process that has this environment, whose PATH --env may have changed. */
const char *executable_find_in(struct arena *arena, const char *name, char *const *environment);

/* Does the kernel raise the privilege of whoever runs it, or keep it from being read? */
bool executable_is_privileged(const char *path);

/*
 * Returns the errno that exec would give, or 0. Sets `program` to the file that would really run:
 * for a script, its interpreter.
 */
int executable_check(struct arena *arena, const char *name, char *const *environment,
                     const char **program);

bool executable_is_elf(const char *path);
/* Whether it is a file that the kernel cannot run, and that execvp() would give to the shell. */
bool executable_needs_shell(const char *path);

/* Is it an ELF file for any CPU but the one that the simulator runs on? */
bool executable_is_foreign(const char *path);

/* Fills in `error` with why the exec of `name` failed. */
void executable_describe_failure(const char *name, int exec_errno, struct error *error);
