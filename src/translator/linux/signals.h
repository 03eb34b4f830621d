/* The program's signal actions and mask, and what the kernel is given in their place. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))
/* The engine always has to hear of these, so the program only believes that it blocks them. */
#define FAULT_SIGNALS                                                                              \
    (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |          \
     SIGNAL_BIT(SIGTRAP))
#define UNBLOCKABLE_SIGNALS (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

/* Learns which signals are ignored, adding those in `ignored`, and installs the handler. */
void signals_start(struct thread *thread, uint64_t ignored);
/* Tells the kernel what the engine needs for the program's action. */
void signals_install(const struct process *process, int signal);
/* Gives the kernel the program's own actions, for the signals in `signals`. */
void signals_uninstall(const struct process *process, uint64_t signals);
bool signal_is_fatal(int signal);
/* Whether a call that the held signal has interrupted is to be made again, if it can be. */
bool signal_restarts_calls(const struct thread *thread);

void signals_set_mask(uint64_t mask);
/* Blocks every signal, and returns true; unless one is already held. */
bool signals_block(const struct thread *thread);
/* Back to the program's mask. */
void signals_unblock(const struct thread *thread);
/* Makes a signal pending again, for the whole process if it was sent to that. */
void signal_resend(const struct thread *thread, const siginfo_t *info);
/* Those of FAULT_SIGNALS that the program blocks or ignores, but that the engine still gets. */
uint64_t signals_hidden(const struct thread *thread);
/* Those that would end the process if they came to this thread now. */
uint64_t signals_that_kill(const struct thread *thread);

long signals_sigaction(const struct system_call *call);
long signals_sigprocmask(const struct system_call *call);
