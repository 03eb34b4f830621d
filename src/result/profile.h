/* Everything that the report of a profile may show. Amounts are in units of the event. */
#pragma once

#include "result/result.h"

enum call_graph {
    CALLS_NONE,
    CALLS_BY_FRAME_POINTER,
    CALLS_BY_TABLES,
    CALLS_AUTO,  /* The tables serve, and frame pointers where a copy of the stack falls short. */
    CALLS_EXACT, /* The simulator followed every call. */
    CALLS_OF_ALLOCATIONS /* The same, but only the stacks that allocate are kept, with no calls. */
};

enum { MAX_STACK_DEPTH = 1024 };
#define NO_INDEX UINT32_MAX

struct source_line {
    const char *file;
    int64_t number;
    uint64_t self;
};

/* A function that has a symbol. Code that was inlined into it counts as its own. */
struct function {
    const char *name, *file;
    uint64_t self, total;
    VEC(struct source_line) lines; /* Only with --lines. The heaviest comes first. */
    uint64_t calls;                /* Known only with CALLS_EXACT. */
};

struct kept_line {
    unsigned source, line;
    const char *text;
};

/* A file that code ran from, and what is needed to know it again. */
struct profile_binary {
    const char *path;
    const char *build_id, *checksum; /* Either may be NULL. The checksum is of its code. */
    uint64_t start, end, offset; /* Its code's addresses in the file, and the offset of `start`. */
};

/* A line of a function, or of a function that was inlined into it. */
struct place {
    uint32_t inlined; /* A position in `inlined_functions`, or NO_INDEX for the function itself. */
    uint32_t source;  /* A position in `sources`, or NO_INDEX. */
    uint32_t line;
};

/* One instruction. For a caller, it is the call. */
struct location {
    uint32_t function;
    uint32_t binary; /* NO_INDEX if it is in no file. It then has no address. */
    uint64_t address;
    const struct place *places; /* The function's own comes first, and the innermost last. */
    size_t place_count;         /* At least 1. */
};

struct profile_thread {
    long pid, tid; /* 0 if unknown, or if it stands for many threads of the same name. */
    const char *program, *name;
    bool is_idle; /* With --off-cpu: a single wait of it took nearly the whole recording. */
};

/* With a timeline, a location has a leaf for each slice in which it occurs. */
struct path_leaf {
    uint32_t location, slice;
    uint64_t weight;
    uint64_t calls;   /* How often the location's function was entered along this path. */
    uint64_t samples; /* Known only with a timeline. A wait counts in the slice where it began. */
    uint64_t longest; /* The whole length of the longest wait that reaches into the slice. */
};

/* Times are in nanoseconds from the start of the recording. */
struct timeline {
    uint64_t from, to;
    uint64_t slice;  /* The length of each, or 0 if the profile has no timeline. */
    bool is_stretch; /* --time has left out the rest of the recording. */
};

enum { MAX_SLICES = 2000 };

static inline size_t timeline_slices(const struct timeline *timeline)
{
    uint64_t length = timeline->to - timeline->from;

    return timeline->slice ? (length + timeline->slice - 1) / timeline->slice : 0;
}

/* One thread's chain of callers, and the instructions that were running at its end. */
struct call_path {
    const uint32_t *callers; /* Positions in `locations`, the outermost first. */
    uint32_t depth;
    uint32_t thread;
    bool is_truncated; /* It had more callers. */
    struct path_leaf *leaves;
    size_t leaf_count;
};

typedef VEC(struct call_path) call_path_vec;
typedef VEC(struct profile_row) profile_row_vec; /* See profile_rows.h. */

/* The heap of the process that had the highest peak. Its time is in instructions. */
struct heap_history {
    long pid;
    const char *program;
    uint64_t instructions, slice;
    VEC(uint64_t) held; /* The most bytes during each slice. It is empty if there is no history. */
};

/* The first event of --off-cpu. The others are waits for a CPU. */
#define BLOCKED_EVENT "off-cpu"

/* A further event of a simulated profile, or of --off-cpu. */
struct other_event {
    struct value event;
    enum call_graph call_graph; /* The call graph follows one event, and the heap's. */
    call_path_vec paths;
    profile_row_vec data;
};

/*
 * One thread's calls of one function from one instruction. The amounts include what the callee
 * calls. They are all the same unless there is recursion, where each counts a cost once for a sum
 * of its own kind. Unlike paths they are never folded.
 */
struct call_site {
    uint32_t thread;
    uint32_t location; /* NO_INDEX if the callee begins a stack. */
    uint32_t function; /* The callee. */
    uint64_t calls;
    uint64_t total;                 /* Of calls that were not within one from this same site. */
    uint64_t outermost;             /* Of those not within the callee: its total is their sum. */
    uint64_t outermost_from_caller; /* Not within a call of the callee by the same function. */
    uint64_t outermost_in_binary;   /* Not within any function of the callee's binary. */
    uint64_t innermost; /* Without any further call of the caller: its total less its self. */
};
typedef VEC(struct call_site) call_site_vec;

struct profile {
    struct value event; /* Its number is the sum over the functions. */
    struct run_info run;
    uint64_t period, frequency; /* At least one is 0. */
    uint64_t samples, lost, throttles;
    enum call_graph call_graph;
    bool is_of_scripts; /* --scripts has left only the functions of a script. */
    bool is_off_cpu;    /* A sample is then one wait. */
    uint64_t cpu_wait;  /* With --off-cpu, how long threads waited for a CPU, in all; or 0. */
    struct timeline timeline;

    bool has_truncated; /* Profiles of version 0.1.0 do not say. */
    uint64_t truncated; /* The amount in paths that were cut short. */

    VEC(struct function) functions; /* The heaviest comes first. */
    VEC(struct profile_binary) binaries;
    string_vec inlined_functions, sources;
    string_vec
        source_checksums; /* One for each source, as source_checksum() gives them; or none. */
    VEC(struct kept_line) source_lines; /* The text that --source has put in the profile. */
    VEC(struct location) locations;
    VEC(struct profile_thread) threads;
    call_path_vec paths;
    call_site_vec call_sites; /* Only with CALLS_EXACT, and not in older profiles. */
    VEC(struct other_event) other_events;
    struct heap_history heap;
    profile_row_vec data; /* The rows of --by data or syscall, if it was recorded so. */
};

/* How the user wants a profile shown. Zeroed, it is the default. */
struct profile_view {
    enum profile_order { ORDER_SELF, ORDER_TOTAL, ORDER_CALLS, ORDERS } order;
    enum grouping { BY_FUNCTION, BY_BINARY, BY_DATA, BY_PROCESS, BY_THREAD, BY_SYSCALL } grouping;
    bool is_per_thread; /* Each thread gets a table of functions. */
    bool hides_inlined;
    bool shows_lines, shows_timeline;
    bool has_source_text; /* The page and the JSON carry it. */
};

extern const char *const order_names[ORDERS];

static inline uint64_t profile_sum(const struct profile *profile)
{
    return (uint64_t)profile->event.number.integer;
}

/* Returns the weight of all of the path's leaves. */
uint64_t path_weight(const struct call_path *path);

/* What one function amounts to, by a walk over the paths. */
struct function_amounts {
    uint64_t self, total, calls;
    uint64_t samples, longest; /* Those of its own leaves. */
    size_t last_path; /* It counts from 1, and keeps recursion from adding to the total twice. */
};

/*
 * Returns an entry for each function, or NULL without memory. `is_chosen` has a flag for each
 * thread, or is NULL for all.
 */
struct function_amounts *profile_amounts(struct arena *arena, const struct profile *profile,
                                         const bool *is_chosen);

/* Each returns a name such as "make", "make (pid 12)" or "worker (tid 13)". */
const char *thread_program(const struct profile_thread *thread);
const char *thread_process_label(struct arena *arena, const struct profile_thread *thread);
const char *thread_label(struct arena *arena, const struct profile_thread *thread);
