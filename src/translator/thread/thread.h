/* The engine's state for each thread of the program, which translated code reaches through %gs. */
#pragma once

#include <signal.h>

#include "sys/sim_protocol.h"
#include "translator/thread/stack_state.h"
#include "translator/x86/form.h"
#include "translator/x86/gate.h"

enum { MAX_COUNTERS = 1 << 20, LOG_SIZE = 1 << 15, MAX_VECTOR_STATE = 1 << 14 };

/* The argument of rt_sigaction. */
struct action {
    uint64_t handler, flags, restorer, mask;
};

/* Several can share the engine's memory, as after vfork. */
struct process {
    uint32_t serial; /* its number in the journal */
    int pid;
    int journal_fd;          /* or 0, which is usual; see journal_file.h */
    bool shares_descriptors; /* with its parent */
    bool is_native;          /* it has left the simulator */
    struct action *actions;
    struct action own_actions[_NSIG];
};

/* A signal that has arrived and awaits delivery. Others stay blocked until then. */
struct held_signal {
    siginfo_t info;
    uint64_t context_flags, segments, error_code, trap_number, fault_address;
    bool is_fault; /* the instruction at the thread's `pc` raised it */
    uint32_t vector_size;
    uint8_t vector_state[MAX_VECTOR_STATE];
};

/* Where translated code keeps a register that it borrows. */
enum spill { SPILL_RAX, SPILL_RCX, SPILL_SCRATCH, SPILL_LOG, SPILL_TEMPORARY, SPILLS };

struct thread {
    uint8_t log_overflow[THREAD_REGS]; /* the log lies just before the struct */

    /* The program's state, while the thread is in the engine. gate.h gives these offsets. */
    uint64_t regs[NO_REG], flags, pc;
    struct thread *self;
    uint64_t stack, resume, call_stack;
    uint32_t exit; /* by which it left translated code */
    volatile bool has_signal;

    /* Used by translated code. */
    uint64_t spills[SPILLS];
    int64_t log_offset; /* of the next entry, from the struct; the log is full at 0 */
    uint64_t fs_base;
    uint64_t repeats;          /* %rcx before a repeated string instruction */
    uint64_t not_inside_stack; /* ~%rsp on entering the function to count inside */
    uint64_t cost;             /* of all exact quantities so far, for the call graph */
    int64_t checks_left; /* runs of self-checking traces before the engine looks for hot ones */
    uint64_t counts[SIM_QUANTITIES];
    uint64_t vector[8];

    /* While this is set, the cache is not emptied, and the thread alone changes its counts. */
    bool is_in_cache;
    bool is_inside;
    bool is_stepping, is_probing;
    bool was_stepping_itself; /* the program has set the trap flag */
    bool is_used;             /* cleared as the thread's last act */
    bool is_listed;
    enum sim_record_kind refusal; /* why it must leave the simulator, or 0 */
    uint64_t refused_at;          /* the instruction that is the cause, if that is not at `pc` */
    int tid;
    struct process *process;
    struct process own_process; /* of a child of vfork */
    struct thread *next;

    uint64_t signal_mask;       /* as the program believes it to be */
    const uint64_t *wait_mask;  /* replaces it during a call such as sigsuspend */
    uint64_t wait_mask_storage; /* what wait_mask points to */
    stack_t signal_stack;       /* the program's */

    /* For the child of a clone to read as it begins. */
    uint64_t clone_flags, child_fs_base, child_random_state;
    uint32_t child_serial;
    bool has_new_stack, is_vfork_child;

    void *exec_memory;
    size_t exec_size;

    uint64_t random_state;
    uint64_t written[SIM_QUANTITIES];
    struct lineage *lineage;
    struct models *models;
    struct call_stack calls;
    struct stack_state stacks;
    struct held_signal signal;

    uint64_t counters[MAX_COUNTERS];
};

/* Guards the code cache, the list of mappings and the list of threads. */
extern struct lock engine_lock;
extern struct thread *all_threads;

#define FOR_THREADS(each)                                                                          \
    for (struct thread *each = all_threads; each; each = each->next)                               \
        if (each->is_listed)

/* These two need engine_lock. The first gives NULL without memory. */
struct thread *thread_create(void);
/* Its counts must have been written. The memory is used again once `is_used` is clear. */
void thread_unlist(struct thread *thread);

/* Makes it the calling thread's: sets %gs, and the stack for the engine's signal handler. */
void thread_attach(struct thread *thread);
stack_t thread_handler_stack(const struct thread *thread);
/* In the child of a fork: forgets all other threads, and all counts. */
void thread_forget_others(struct thread *survivor);

static inline struct thread *thread_self(void)
{
    struct thread *self;

    __asm__ volatile("mov %%gs:%c1, %0" : "=r"(self) : "i"(THREAD_SELF));
    return self;
}
