/*
 * Opening the journal again, for an exec. Its path under /proc mostly does. Only a process that
 * loses that, as by changing its user, keeps a descriptor, which the program cannot close.
 */
#pragma once

#include "translator/thread/thread.h"

enum { JOURNAL_PATH_SIZE = 64 };

extern char journal_file_path[JOURNAL_PATH_SIZE];

/* Returns a descriptor that an exec leaves open, or a negative number. */
int journal_file_open(const struct process *process);
/* Takes `fd` for the process to keep, and closes it under that number. */
void journal_file_keep(struct process *process, int fd);

/* Whether the call can put the path out of reach, or close the descriptor that is kept. */
bool journal_file_is_at_risk(const struct process *process, long number);
/* Makes such a call. */
long journal_file_call(struct process *process, long number, const uint64_t *arguments);
