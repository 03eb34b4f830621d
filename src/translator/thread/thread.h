/*
 * thread/ holds the engine's state for each of the program's threads, and the list of them.
 *
 * A thread's state is in parts, and each part has one owner, which alone changes it. The state lies
 * in one mapping with the thread's log and the engine's two stacks, and is never unmapped: once a
 * thread has ended, the next new one takes its place.
 *
 * A thread is either in the cache or in the engine. In the cache it runs translated code or reads
 * its log, takes no engine_lock, and is alone in changing its counts. Whoever holds engine_lock can
 * bring all threads out of the cache (cache/code_cache.h), and may then use their counts. So a
 * thread must never wait for engine_lock while it is in the cache, and must never hold that lock
 * over a system call that waits for the program.
 */
#pragma once

#include "translator/arch.h"
#include "translator/thread/signal_state.h"
#include "translator/thread/tool_state.h"
#include "translator/thread/turn_state.h"

/* With so many counters, a thread's mapping has just under 8 MiB. */
enum { MAX_COUNTERS = 1000000, LOG_SPACE = 1 << 17, LOG_OVERFLOW = 1 << 12 };
/* How much of that space the log takes if it has the call graph's entries. */
enum { LOG_SIZE = 1 << 15 };

struct span {
    uint64_t start, end;
};

/* Several can share the engine's memory, as after vfork. */
struct process {
    uint32_t serial; /* its number in the journal */
    int pid;
    int journal_fd;          /* or 0, which is usual; see linux/journal_file.h */
    bool shares_descriptors; /* with its parent */
    bool is_native;          /* it has left the simulator */
    uint32_t running_slot;   /* or 0; see linux/busy_files.h */
    struct process_turns turns;
    struct action *actions;
    struct action own_actions[_NSIG];
};

/* The program's registers, and whatever else the CPU's folder keeps. Only that knows the layout. */
struct cpu_state {
    uint64_t words[64];
};

/* What a parent leaves for its child to read as it begins. linux/process.c owns it. */
struct birth {
    uint64_t flags, thread_pointer, random_state;
    uint32_t serial;
    uint32_t is_waited_for; /* by its parent, on this futex; see linux/vfork.h */
    bool has_new_stack, is_vfork_child;
    struct process own_process; /* of a child of vfork */
};

/* What the rest of linux/ keeps for a thread. */
struct linux_state {
    uint64_t random_state;
    void *exec_memory;
    size_t exec_size;
    struct span unmapping; /* what a call that it is in may have unmapped already */
};

/* Where a system call that the thread is in may write. cache/pages.c owns it. */
struct kernel_writes {
    unsigned count;
    struct span spans[4];
};

/* Why a thread must leave the simulator. */
struct refusal {
    enum sim_record_kind kind; /* or 0 */
    uint64_t address;          /* of the instruction that is the cause, if that is not at `pc` */
};

struct thread {
    /* The log lies just before the struct, and the trace that fills it goes on into this. */
    uint8_t log_overflow[LOG_OVERFLOW];

    /* The way between translated code and the engine. The CPU's assembly knows these offsets. */
    struct thread *self;
    uint64_t pc;     /* the program's, while the thread is in the engine */
    uint64_t stack;  /* the top of the engine's */
    uint64_t resume; /* the translated code to run next */
    uint32_t exit;   /* by which it left translated code */
    volatile bool has_signal;
    bool is_in_cache;
    bool is_inside;      /* a function of --inside */
    int64_t checks_left; /* runs of self-checking traces before the engine looks for hot ones */

    struct cpu_state cpu;
    struct turn_state turn;
    struct tool_state tools;
    struct signal_state signals;
    struct kernel_writes kernel_writes;
    struct linux_state os;
    struct birth birth;
    struct refusal refusal;

    struct process *process;
    int tid;
    bool is_used; /* cleared as the thread's last act */
    bool is_listed;

    /* What follows is not cleared when the state goes to a new thread. */
    struct thread *next;
    struct models *models;           /* tools/misses/models.c */
    struct cycle_model *cycle_model; /* tools/cycles/attribution.h */
    struct held_signal held;
    uint64_t counters[MAX_COUNTERS]; /* tools/counts.c */
};

/* Guards the code cache, the list of mappings and the list of threads. */
extern struct lock engine_lock;
extern struct thread *all_threads;

#define FOR_THREADS(each)                                                                          \
    for (struct thread *each = all_threads; each; each = each->next)                               \
        if (each->is_listed)

/* These two need engine_lock, once there is a thread. The first gives NULL without memory. */
struct thread *thread_create(void);
/* Its counts must have been written. The memory is used again once `is_used` is clear. */
void thread_unlist(struct thread *thread);

/* Makes it the calling thread's, and sets up the stack of the engine's signal handler. */
void thread_attach(struct thread *thread);
stack_t thread_handler_stack(const struct thread *thread);

/* Has the program make its present system call natively, and go on so. */
static inline long thread_refuse_call(struct thread *thread, enum sim_record_kind why)
{
    thread->refusal.kind = why;
    return CALL_NOT_MADE;
}
