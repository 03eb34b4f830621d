/*
 * An exec runs the engine again, with the next program's own arguments and environment. All else
 * is handed over in one more variable, which the program never sees.
 */
#pragma once

#include "translator/thread.h"

struct handover {
    int program_fd, journal_fd;
    uint32_t serial;
    uint64_t signal_mask, ignored_signals, random_state;
    char journal_path[64];
};

/* If `variable` is a handover: fills it in, and returns the name that exec was given. */
const char *exec_take_handover(const char *variable, struct handover *handover);
/* Tells later execs where to find the journal. */
void exec_set_journal(const char *path);

/* execve and execveat. */
long exec_call(struct thread *thread, long number, const uint64_t *arguments);
