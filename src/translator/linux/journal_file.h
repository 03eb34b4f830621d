/*
 * Opening the journal again, for an exec. Its path under /proc mostly does. Only a process that
 * loses that, as by changing its user, keeps a descriptor, which the program cannot close.
 */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

enum { JOURNAL_PATH_SIZE = 64 };

extern char journal_file_path[JOURNAL_PATH_SIZE];

/* Returns a descriptor that an exec leaves open, or a negative number. */
int journal_file_open(const struct process *process);
/* Takes `fd` for the process to keep, and closes it under that number. */
void journal_file_keep(struct process *process, int fd);

/* The handler of the calls that can put the path out of reach, such as setuid and chroot. */
long journal_file_change_access(const struct system_call *call);
/* The handlers of those that could close the descriptor that is kept. */
long journal_file_close(const struct system_call *call);
long journal_file_close_range(const struct system_call *call);
long journal_file_dup(const struct system_call *call);
