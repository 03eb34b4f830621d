/*
 * cache/ keeps the translated code, and knows when it has become stale. It knows no instruction.
 *
 * A trace is a copy of a short run of the program's code, with one entry and several exits. A step
 * is one of its instructions. An exit first leads to the engine, which then links it straight to
 * the next trace. A landing is the code at which indirect branches enter a trace.
 *
 * Nothing in the cache is freed by itself, so a thread can always finish the trace that it is in. A
 * stale trace is only unlinked and marked as dropped (pages.h). When the cache is full, all threads
 * are stopped and it is emptied at once (capacity.h). All that changes it needs engine_lock.
 */
#pragma once

#include "translator/base/journal.h"
#include "translator/thread/thread.h"

enum { MAX_STEPS = 96, STEP_BITS = 22, NO_EXIT = 0 };
/* Of so many traces in a row, at least one tests whether the log is full. */
enum { TRACES_PER_LOG_TEST = 24 };

enum step_flag {
    STEP_TAKEN = 1 << 0,          /* a conditional branch that the trace follows */
    STEP_UNCOUNTED = 1 << 1,      /* it is outside the functions to count inside */
    STEP_ENTERS = 1 << 2,         /* the first instruction of a function to count inside */
    STEP_REENTERS = 1 << 3,       /* a branch from such a function to its own start */
    STEP_REPEATED = 1 << 4,       /* it copies, fills or compares any number of elements */
    STEP_FIRST_CPU_FLAG = 1 << 5, /* this bit and those above are for the CPU's folder */
};

struct step {
    uint64_t pc : 48, type : 16;
    uint16_t offset; /* of its code in the trace. The program's state is whole there */
    uint16_t module;
    uint8_t length, flags;
    uint8_t borrowed; /* the CPU's number for a register that it borrows, or for none */
    uint8_t logged;   /* how many entries the trace has logged before it */
};

struct trace {
    uint32_t code; /* like every place in the cache, an offset from `cache.code` */
    uint32_t first_step;
    uint32_t first_operation; /* if its runs are logged; see tools/cycles/operations.h */
    uint32_t accesses;        /* and then an `enum access` in two bits, for each address */
    uint32_t incoming;        /* a list of the exits linked to it */
    uint32_t counters;        /* a list in `cache.counters` */
    uint32_t origin;          /* of a hot trace: the one that it has replaced; otherwise 0 */
    uint32_t covered_runs;    /* how often it had run when a hot trace last copied it */
    uint16_t size;
    uint16_t repeat_offset; /* of a repeated string instruction that the engine must count, or 0 */
    uint16_t hook_size;     /* of its code up to the end of that for EXIT_HOOK */
    uint8_t entry_offset;
    uint8_t log_test_size; /* of the test for a full log at its entry, if a link may skip that */
    uint8_t step_count;
    uint8_t counted_before;         /* the step before which a whole run is counted */
    uint8_t log_reg, temporary_reg; /* the CPU's numbers for the registers that the log borrows */
    bool is_entered_inside, is_inside, is_dropped;
    bool is_checked : 1; /* it compares its bytes before each run */
    bool is_loop : 1;    /* it ends with a jump to its own start */
};

enum exit_kind {
    EXIT_DIRECT,       /* it is already counted, and can be linked to its target */
    EXIT_SIDE,         /* the other way of a conditional branch; it needs a stub that counts it */
    EXIT_LOOKUP,       /* an indirect branch found no landing */
    EXIT_UNWOUND,      /* an indirect branch found the stack above the function to count inside */
    EXIT_SYSCALL,      /* the engine has to make the system call that ends the trace */
    EXIT_REQUEST,      /* the same for a request to the simulator */
    EXIT_STACK_SWITCH, /* the last step has loaded the stack pointer */
    EXIT_EMULATE,      /* the CPU's folder has to finish the last step */
    EXIT_STALE,        /* the program's code has changed */
    EXIT_BUSY,         /* self-checking traces have run for a while */
    EXIT_SUSPENDED,    /* the protection of the trace's page has changed */
    EXIT_WRONG_GUESS,  /* an indirect branch in a hot trace is about to go elsewhere */
    EXIT_NEAR_LIMIT,   /* the turn could end in the rest of a hot trace */
    EXIT_AT_LIMIT,     /* the thread has done the work that its turn allows */
    EXIT_LOOKUP_AT_LIMIT, /* the same after an indirect branch */
    EXIT_BEFORE_ATOMIC,   /* the first step is atomic, and the turn may have to end before it */
    EXIT_PAUSE,           /* the last step has told the CPU that the thread spins */
    EXIT_TIME_STAMP,      /* the last step has read the CPU's clock */
    EXIT_LOG_FULL,
    EXIT_CALL_LOG_FULL, /* the same within a trace, before a step that the call graph needs */
    EXIT_HOOK,          /* a tool wants to see the registers before the trace runs */
};

struct exit {
    uint64_t target;
    union {
        uint32_t jump_end; /* of the jump that linking changes */
        uint32_t resume;   /* where the trace can go on after EXIT_CALL_LOG_FULL */
    };
    uint32_t trace;
    union {
        uint32_t next_incoming; /* of a linked exit */
        uint32_t next_trace;    /* of one that always goes to the engine: what ran after it last */
    };
    uint8_t kind;
    uint8_t step; /* for EXIT_SIDE, the index of the branch; for EXIT_HOOK, which hook */
    bool is_conditional : 1, is_inside : 1, is_linked : 1, checks_limit : 1;
    bool is_landing : 1; /* it ends a landing */
    uint8_t logged;      /* entries that the trace has logged by then */
};

/* What one of each thread's counters stands for. */
struct counter {
    uint32_t trace, next;
    uint8_t step; /* the side exit of this step; or a whole run, if it is the step count */
};

/* How many runs of a trace left by each step's side exit; and last, how many counted as whole. */
typedef int64_t run_counts[MAX_STEPS + 1];

/* Where the next byte goes. Whoever emits may write up to 16 bytes beyond the last. */
struct code {
    uint8_t *at;
};

/* In each array, index 0 stands for none. */
struct cache {
    uint8_t *code;
    struct code next; /* where new code goes */
    struct trace *traces;
    struct step *steps;
    struct exit *exits;
    struct counter *counters;
    uint32_t trace_count, step_count, exit_count, counter_count;
    uint64_t generation; /* how often it has been emptied */
    bool is_closed;      /* threads have been stopped, and need engine_lock to come back */
    /* For each value of a target's low 16 bits, the first landing to try; outside, then inside. */
    const uint8_t **landings[2];
    const uint8_t *unwound; /* the code of EXIT_UNWOUND */
};
extern struct cache cache;

bool cache_start(void);
/* Whether one more trace and its stubs fit. */
bool cache_has_room(void);
/* Returns once no thread runs translated code. None can until engine_lock is released. */
void cache_stop_threads(void);
/* Forgets every trace. Use cache_empty() of capacity.h, which keeps the counts. */
void cache_clear(void);

/* For a program that runs a lot of code: spares the TLB, at the cost of some memory. */
void cache_use_huge_pages(const struct thread *thread);

/* Whether the cache has mapped any of the range, and whether the program keeps it from growing. */
bool cache_has_mapped(uint64_t start, uint64_t end);
bool cache_is_blocked(void);
/* Moves the cache, which must be empty. Returns false if there is no memory for it there. */
bool cache_move(uint64_t base);

/* Has the thread go on in the trace. */
void cache_enter(struct thread *thread, const struct trace *trace);
/*
 * The same without engine_lock, for a trace of the given generation. Returns false if that is gone
 * or does not start where the thread is, or if threads are being stopped.
 */
bool cache_try_to_enter(struct thread *thread, uint32_t trace, uint64_t generation);

struct trace *cache_find(uint64_t pc, bool is_inside);
void cache_publish(struct trace *trace);
/* No thread enters it again. Those that are in it go on to an exit. */
void cache_drop(struct trace *trace);
/* The same for any traces that start at `pc`. */
void cache_drop_at(uint64_t pc);
/* Drops `old`, and has what was linked to it lead to `hot`. */
void cache_replace(struct trace *old, struct trace *hot);
/* The trace whose code holds `address`, or NULL. It needs no lock. */
const struct trace *cache_trace_at(uint64_t address);
bool cache_holds(uint64_t address);

/* Adds an exit, and returns code that enters the engine by it. */
const uint8_t *cache_add_exit(struct exit exit);
/* The code that cache_add_exit() will return next. */
const uint8_t *cache_next_exit_code(void);
void cache_link(uint32_t exit, struct trace *target);
/* Eight bytes that lie near enough for translated code to read. */
void *cache_add_constant(uint64_t value);
/* One more table like `landings`, for chains that grow too long. NULL if there is no memory. */
const uint8_t **cache_second_landings(bool is_inside);
/* Its offset in struct thread. */
size_t cache_add_counter(struct trace *trace, unsigned step);

static inline const uint8_t *trace_entry(const struct trace *trace)
{
    return cache.code + trace->code + trace->entry_offset;
}

static inline struct step *trace_steps(const struct trace *trace)
{
    return &cache.steps[trace->first_step];
}

static inline struct step *trace_last_step(const struct trace *trace)
{
    return trace_steps(trace) + trace->step_count - 1;
}

static inline const struct instruction_type *step_type(const struct step *step)
{
    return &instruction_types[step->type];
}

static inline uint32_t trace_index(const struct trace *trace)
{
    return (uint32_t)(trace - cache.traces);
}
