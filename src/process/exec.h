/* What a new child does between its birth and the command's exec, however it was started. */
#pragma once

#include "base/stability.h"
#include "process/signals.h"

struct child_options {
    char **command;
    const char *program;    /* The file to execute, or NULL for the command's first word. */
    int input;              /* The descriptor for its standard input, or -1 for hwcount's own. */
    const char *output;     /* The file that takes its standard output, or NULL. */
    bool starts_simulator;  /* It runs natively, and is told how to start the simulator. */
    bool is_silenced;       /* Its output is discarded. */
    bool joins_stdout;      /* Its standard output goes to standard error. */
    string_vec environment; /* Each is NAME=VALUE to add, or NAME to take out. */
    /* Unless this is off, its environment starts empty and its addresses are not randomised. */
    enum stability stability;
    bool fixes_stack; /* Its stack starts at one place, whatever the size of its environment. */
};

/* What the child tells hwcount. */
struct exec_report {
    bool reached_exec;
    bool stays_randomised; /* A filter kept --stable from fixing its addresses. */
    int exec_errno;
    struct rusage usage; /* What it had used before the exec. */
};

/* Sets up the descriptors, the signals and the environment, which replaces `environ`. */
void exec_prepare(const struct child_options *options, char **environment,
                  const struct signals *signals, struct exec_report *report);

/* Returns only if the exec fails, with its errno. */
int exec_command(const struct child_options *options);
