/* The hooks by which a tool hears what the program does. Any of them may be NULL. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/tools/log.h"
#include "translator/tools/probes.h"
#include "translator/tools/stack_switch.h"

/* What a repeated instruction has just done. */
struct repeat {
    uint64_t elements;
    unsigned element_size;
    bool is_downward;
    unsigned operand_count;
    struct repeat_operand {
        uint64_t next; /* the address of the element that would have come next */
        bool is_store;
    } operands[2]; /* in the order in which it reaches them */
};

struct tool {
    /* Guards what its threads share. It is held over a fork, so the child finds that in order. */
    struct lock *lock;

    /* At the start, and after `empty_cache`: adds to `wanted` what `settings` now calls for. */
    void (*plan)(struct probes *wanted);

    /* The thread calls these two while it is in the cache, so they must not take engine_lock. */
    void (*read_log)(struct thread *thread, const struct entry *start, const struct entry *end);
    void (*after_repeat)(struct thread *thread, const struct step *step,
                         const struct repeat *repeat);

    /*
     * The thread calls these four in the engine, with no lock held. `step` is a copy. The result
     * in `after_call` is CALL_NOT_MADE if a signal came first; both then come again.
     */
    void (*before_call)(const struct system_call *call, const struct step *step);
    void (*after_call)(const struct system_call *call, const struct step *step);
    /* `pc` and `stack` are where the signal came. The thread's own are the handler's. */
    void (*enter_handler)(struct thread *thread, uint64_t pc, uint64_t stack);
    void (*leave_handler)(struct thread *thread);

    /* The rest are called with engine_lock held. */
    void (*switch_stack)(struct thread *thread, const struct stack_switch *change);
    /* All threads are stopped, and every trace and step is about to be forgotten. */
    void (*empty_cache)(void);
    /* The child shares the parent's memory, and has not begun. Its `tools` are all zeros. */
    void (*start_thread)(struct thread *child, const struct thread *parent);
    void (*end_thread)(struct thread *thread);
    /* In the child of a fork, before all threads but `survivor` are ended. */
    void (*after_fork)(struct thread *survivor);
    /* These write to the journal what is new. An exec that fails makes them come again. */
    void (*write_thread)(struct thread *thread);
    void (*write_process)(void);
};
