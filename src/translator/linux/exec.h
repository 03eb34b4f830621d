/*
 * An exec runs the engine again, with the next program's own arguments and environment. All else
 * is handed over in one more variable, which the program never sees.
 */
#pragma once

#include "translator/base/system_call.h"
#include "translator/linux/journal_file.h"
#include "translator/turns/lifetime.h"

struct handover {
    int program_fd, journal_fd;
    uint32_t serial;
    uint64_t signal_mask, ignored_signals, random_state, running_functions;
    struct turns_handover turns;
    bool keeps_journal, is_inside;
    char journal_path[JOURNAL_PATH_SIZE];
};

/* If `variable` is a handover: fills it in, and returns the name that exec was given. */
const char *exec_take_handover(const char *variable, struct handover *handover);

/* execve and execveat. */
long exec_call(const struct system_call *call);
