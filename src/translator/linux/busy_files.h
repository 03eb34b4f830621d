/*
 * The kernel refuses with ETXTBSY to open a running program's file for writing, on which `cp -f`
 * and its like rely. But it takes each simulated process to be running the engine. So the processes
 * list their real files in the journal, and refuse each other.
 */
#pragma once

#include "translator/thread/thread.h"

/* `fd` is the file of the program that is about to start. */
void busy_files_start(struct process *process, int fd);
/* Lists the same file for a new process, or again after an exec that has failed. */
void busy_files_add(struct process *process);
void busy_files_remove(struct process *process);

/* Whether writing to `path`, from the folder `at`, must be refused. `flags` are fstatat's. */
bool busy_files_has(int at, const char *path, int flags);
