/* What a thread keeps for the program's signals. linux/ owns it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { HANDLER_DEFAULT, HANDLER_IGNORE, ACTION_HAS_RESTORER = 0x04000000 /* SA_RESTORER */ };

/* How the engine signals one of its threads. The kernel gives no meaning to this code. */
enum { NUDGE_SIGNAL = SIGFPE, NUDGE_CODE = -0x4857 };

/* The argument of rt_sigaction. */
struct action {
    uint64_t handler, flags, restorer, mask;
};

struct signal_state {
    uint64_t mask;               /* as the program believes it to be */
    const uint64_t *wait_mask;   /* replaces it during a call such as sigsuspend */
    uint64_t wait_mask_storage;  /* what wait_mask points to */
    stack_t stack;               /* the program's alternate stack */
    bool is_stepping;            /* the engine single-steps translated code, to deliver a signal */
    bool is_probing;             /* it runs one of the program's instructions where that lies */
    volatile bool was_disturbed; /* by a signal that natively would not have woken it */
    bool was_stepping_itself;    /* the program has turned single-stepping on */
};

/* A signal that has arrived and awaits delivery. Others stay blocked until then. */
struct held_signal {
    siginfo_t info;
    bool is_fault;          /* the instruction at the thread's `pc` raised it */
    uint64_t context[2064]; /* see arch_hold_context() */
};

static inline bool is_on_signal_stack(const struct signal_state *signals, uint64_t address)
{
    uint64_t start = (uint64_t)signals->stack.ss_sp;

    return address > start && address - start <= signals->stack.ss_size;
}

static inline uint64_t mask_in_force(const struct signal_state *signals)
{
    return signals->wait_mask ? *signals->wait_mask : signals->mask;
}
