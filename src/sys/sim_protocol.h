/* All that hwcount shares with the simulator, which is another executable and has no libc. */
#pragma once

#include <stdint.h>

enum { SIM_MAX_CALLED = 8 };

/*
 * eventdb/sim.txt gives each a name and its meaning, by this number. Released libraries rely on the
 * numbers, so a new quantity goes at the end, and gets a row in sim_class_of().
 */
enum sim_quantity {
    SIM_INSTRUCTIONS,
    SIM_BRANCHES,
    SIM_CONDITIONAL,
    SIM_TAKEN,
    SIM_NOT_TAKEN,
    SIM_JUMPS,
    SIM_CALLS,
    SIM_RETURNS,
    SIM_INDIRECT,
    SIM_LOADS,
    SIM_STORES,
    SIM_SCALAR_SINGLE,
    SIM_SCALAR_DOUBLE,
    SIM_PACKED_SINGLE,
    SIM_PACKED_DOUBLE,
    SIM_X87,
    SIM_FMA,
    SIM_SINGLE_OPS,
    SIM_DOUBLE_OPS,
    SIM_L1_FETCH_MISSES,
    SIM_L1_LOAD_MISSES,
    SIM_L1_STORE_MISSES,
    SIM_LL_FETCH_MISSES,
    SIM_LL_LOAD_MISSES,
    SIM_LL_STORE_MISSES,
    SIM_TLB_FETCH_MISSES,
    SIM_TLB_LOAD_MISSES,
    SIM_TLB_STORE_MISSES,
    SIM_MISSED_TAKEN,
    SIM_MISSED_NOT_TAKEN,
    SIM_MISSED_INDIRECT,
    SIM_MISSED_RETURNS,
    SIM_SYSCALLS,
    SIM_REP_BYTES,
    SIM_CYCLES_CORE,
    SIM_CYCLES_BRANCH,
    SIM_CYCLES_MEMORY,
    SIM_CYCLES_KERNEL,
    SIM_PAGE_FAULTS,
    SIM_PEAK_MEMORY,
    SIM_L2_LOAD_MISSES,
    SIM_L2_STORE_MISSES,
    SIM_SHARING_MISSES,
    SIM_MISPREDICTIONS,
    SIM_ALLOCATIONS,
    SIM_ALLOCATED_BYTES,
    SIM_PEAK_HEAP,
    SIM_LEAKED_BYTES,
    SIM_WAIT_TIME,
    /* Entries to the functions of call: events. Their numbers may change, so they stay last. */
    SIM_FIRST_CALLED,
    SIM_QUANTITIES = SIM_FIRST_CALLED + SIM_MAX_CALLED,
};

#define SIM_BIT(quantity) (UINT64_C(1) << (quantity))

_Static_assert(SIM_QUANTITIES < 64, "a set of quantities is one word");

/* Those that come from the caches and the predictor of --cache-model, and those of sim-cycles. */
#define SIM_MISS_MODEL_BITS (SIM_BIT(SIM_MISSED_RETURNS + 1) - SIM_BIT(SIM_L1_FETCH_MISSES))
#define SIM_CYCLE_MODEL_BITS (SIM_BIT(SIM_MISPREDICTIONS + 1) - SIM_BIT(SIM_CYCLES_CORE))
#define SIM_HEAP_BITS (SIM_BIT(SIM_LEAKED_BYTES + 1) - SIM_BIT(SIM_ALLOCATIONS))
#define SIM_CALLED_BITS (SIM_BIT(SIM_QUANTITIES) - SIM_BIT(SIM_FIRST_CALLED))
/* Those that are about an address: the misses of caches and TLBs, and the time that they cost. */
#define SIM_DATA_BITS                                                                              \
    (SIM_BIT(SIM_TLB_STORE_MISSES + 1) - SIM_BIT(SIM_L1_FETCH_MISSES) +                            \
     SIM_BIT(SIM_CYCLES_MEMORY) + SIM_BIT(SIM_SHARING_MISSES + 1) - SIM_BIT(SIM_L2_LOAD_MISSES))

/* How a quantity is counted. All but the last are exact. */
enum sim_class {
    SIM_BY_TRACE = 1, /* it follows from which instructions ran */
    SIM_BY_ENGINE,    /* the engine counts each event as it happens */
    SIM_BY_MODEL,     /* it depends on a model of the hardware, which reads the log */
};

static inline enum sim_class sim_class_of(enum sim_quantity quantity)
{
    static const uint8_t classes[SIM_QUANTITIES] = {
        [SIM_INSTRUCTIONS] = SIM_BY_TRACE,
        [SIM_BRANCHES] = SIM_BY_TRACE,
        [SIM_CONDITIONAL] = SIM_BY_TRACE,
        [SIM_TAKEN] = SIM_BY_TRACE,
        [SIM_NOT_TAKEN] = SIM_BY_TRACE,
        [SIM_JUMPS] = SIM_BY_TRACE,
        [SIM_CALLS] = SIM_BY_TRACE,
        [SIM_RETURNS] = SIM_BY_TRACE,
        [SIM_INDIRECT] = SIM_BY_TRACE,
        [SIM_LOADS] = SIM_BY_TRACE,
        [SIM_STORES] = SIM_BY_TRACE,
        [SIM_SCALAR_SINGLE] = SIM_BY_TRACE,
        [SIM_SCALAR_DOUBLE] = SIM_BY_TRACE,
        [SIM_PACKED_SINGLE] = SIM_BY_TRACE,
        [SIM_PACKED_DOUBLE] = SIM_BY_TRACE,
        [SIM_X87] = SIM_BY_TRACE,
        [SIM_FMA] = SIM_BY_TRACE,
        [SIM_SINGLE_OPS] = SIM_BY_TRACE,
        [SIM_DOUBLE_OPS] = SIM_BY_TRACE,
        [SIM_L1_FETCH_MISSES] = SIM_BY_MODEL,
        [SIM_L1_LOAD_MISSES] = SIM_BY_MODEL,
        [SIM_L1_STORE_MISSES] = SIM_BY_MODEL,
        [SIM_LL_FETCH_MISSES] = SIM_BY_MODEL,
        [SIM_LL_LOAD_MISSES] = SIM_BY_MODEL,
        [SIM_LL_STORE_MISSES] = SIM_BY_MODEL,
        [SIM_TLB_FETCH_MISSES] = SIM_BY_MODEL,
        [SIM_TLB_LOAD_MISSES] = SIM_BY_MODEL,
        [SIM_TLB_STORE_MISSES] = SIM_BY_MODEL,
        [SIM_MISSED_TAKEN] = SIM_BY_MODEL,
        [SIM_MISSED_NOT_TAKEN] = SIM_BY_MODEL,
        [SIM_MISSED_INDIRECT] = SIM_BY_MODEL,
        [SIM_MISSED_RETURNS] = SIM_BY_MODEL,
        [SIM_SYSCALLS] = SIM_BY_ENGINE,
        [SIM_REP_BYTES] = SIM_BY_ENGINE,
        [SIM_CYCLES_CORE] = SIM_BY_MODEL,
        [SIM_CYCLES_BRANCH] = SIM_BY_MODEL,
        [SIM_CYCLES_MEMORY] = SIM_BY_MODEL,
        [SIM_CYCLES_KERNEL] = SIM_BY_MODEL,
        [SIM_PAGE_FAULTS] = SIM_BY_MODEL,
        [SIM_PEAK_MEMORY] = SIM_BY_MODEL,
        [SIM_L2_LOAD_MISSES] = SIM_BY_MODEL,
        [SIM_L2_STORE_MISSES] = SIM_BY_MODEL,
        [SIM_SHARING_MISSES] = SIM_BY_MODEL,
        [SIM_MISPREDICTIONS] = SIM_BY_MODEL,
        [SIM_ALLOCATIONS] = SIM_BY_ENGINE,
        [SIM_ALLOCATED_BYTES] = SIM_BY_ENGINE,
        [SIM_PEAK_HEAP] = SIM_BY_ENGINE,
        [SIM_LEAKED_BYTES] = SIM_BY_ENGINE,
        [SIM_WAIT_TIME] = SIM_BY_MODEL,
    };

    return quantity >= SIM_FIRST_CALLED ? SIM_BY_TRACE : (enum sim_class)classes[quantity];
}

enum sim_cache { SIM_L1I, SIM_L1D, SIM_LL, SIM_ITLB, SIM_DTLB, SIM_CACHES };

struct sim_geometry {
    uint32_t sets, ways, block; /* the first and the last are powers of two */
};

/* Raised whenever the same program could get another count. */
#define SIM_ENGINE_VERSION "1"

/* With SIM_SAMPLES_TIME, a process is still timed in full for at least so long. */
enum { SIM_CYCLES_BEFORE_SAMPLES = 25000000 };

enum sim_option {
    SIM_NATIVE_CPU = 1 << 0,      /* CPUID is the host's, and the program has the vDSO */
    SIM_SEEDED = 1 << 1,          /* all random bytes are the same in each run */
    SIM_BY_SITE = 1 << 2,         /* write SIM_SITE and SIM_SYSTEM_CALL records too */
    SIM_CALL_GRAPH = 1 << 3,      /* write SIM_PATH and SIM_CALL records too */
    SIM_INSIDE = 1 << 4,          /* count only inside the functions that hwcount names */
    SIM_STARTS_IN_PLACE = 1 << 5, /* with no exec, which an emulator of the host would not follow */
    SIM_GENERATED_PATHS = 1 << 6, /* only a thread's start and generated code begin a path */
    SIM_SEEDED_HASHES = 1 << 7,   /* AT_RANDOM and GRND_INSECURE, which make no keys, are seeded */
    SIM_FIXED_STACK = 1 << 8,     /* the size of the environment does not move the stack */
    SIM_INSIDE_SCRIPTS = 1 << 15, /* --inside is of the generated code in /tmp/perf-PID.map */
    SIM_SECTIONS = 1 << 16,       /* with SIM_INSIDE: count in sections, and not inside functions */
    SIM_SECTION_OPEN = 1 << 17,   /* a program starts in one, and Callgrind's requests are heeded */
    SIM_AS_VALGRIND = 1 << 18,    /* a program that asks is told that Valgrind runs it */
    SIM_INSIDE_ROWS = 1 << 19,    /* write SIM_ROW records */
    SIM_OTHER_THREADS = 1 << 20,  /* write SIM_OTHER_THREAD records */
    SIM_INSIDE_ALONE = 1 << 21,  /* threads and processes that are started inside are not counted */
    SIM_MODELS_LATER = 1 << 22,  /* the models begin at a plug-in's first request */
    SIM_PRIVATE_LINES = 1 << 23, /* no thread takes a line from the first level of another */
    SIM_FOLLOWS_HEAP = 1 << 24,  /* hook the allocators that hwcount names */
    SIM_HEAP_STACKS = 1 << 25,   /* write SIM_HEAP and SIM_ORIGIN records, and their paths */
    SIM_BY_DATA = 1 << 26,       /* with the last two: write SIM_TOUCH records too */
    SIM_SAMPLES_TIME = 1 << 27,  /* only the sum of the parts of sim-cycles has to be right */
};

/* How threads take turns. They do not if all is 0. */
struct sim_turns {
    uint32_t length;      /* of a turn, in instructions */
    uint32_t picoseconds; /* by which each instruction advances the clock */
    uint32_t may_gain;    /* not 0 if the clock is meant to run ahead of real time */
    uint32_t room;        /* the bytes that follow the journal's `size`, for the simulator's use */
};

enum { SIM_MAX_CPUS = 64 };

struct sim_settings {
    uint64_t quantities; /* a SIM_BIT for each that is wanted */
    uint32_t options;
    uint32_t cpus; /* how many the program is shown, or 0 for the machine's own */
    struct sim_turns turns;
    struct sim_geometry caches[SIM_CACHES];
    int32_t weights[SIM_QUANTITIES]; /* a path's cost is the sum of the quantities times these */
};

/* What can make the counts of one program differ from run to run. */
enum sim_variation {
    SIM_USED_THREADS,
    SIM_USED_CLOCK,
    SIM_USED_RANDOM,
    SIM_TOOK_TURNS,     /* there were several threads or processes to do so */
    SIM_WAITED_OUTSIDE, /* something that takes no turns ended a wait */
    SIM_LOST_ORDER,     /* a thread ran out of turn, or was killed or stopped */
};

enum sim_range_kind {
    SIM_RANGE_FUNCTION, /* any function, for a call graph */
    SIM_RANGE_STUB,     /* code that only passes a call on, as in the PLT */
    SIM_RANGE_INSIDE,   /* a function to count inside */
    SIM_RANGE_INLINED,  /* a part of an inlined copy of one */
    SIM_RANGE_HOOK, /* a function's first byte; `name` has an action for its entry and its return */
    SIM_RANGE_SLOT, /* a pointer to a function to count inside, unless its value is `entry` */
    SIM_FIRST_HEAP_RANGE,
    SIM_RANGE_ALLOCATOR =
        SIM_FIRST_HEAP_RANGE, /* a function's first byte; see enum sim_allocator */
    SIM_RANGE_VARIABLE,       /* global data, placed as if it were code */
    SIM_RANGE_UNWIND_TABLE,   /* the section .eh_frame, likewise */
    SIM_RANGE_CALLED, /* it stays last; a function whose entries count as the quantity `name` */
};

/* The `name` of a SIM_RANGE_ALLOCATOR: the function whose arguments and result it has. */
enum sim_allocator {
    SIM_MALLOC = 1,
    SIM_CALLOC,
    SIM_REALLOC,
    SIM_REALLOCARRAY,
    SIM_MEMALIGN,
    SIM_POSIX_MEMALIGN,
    SIM_FREE,
    SIM_NEW,     /* as malloc, but it may leave the work to one of the others */
    SIM_WRAPPER, /* it always does, and its caller is the one to blame */
};

/* Ranges with a higher `name` share the last bit of a SIM_ROW. */
enum { SIM_ROW_NAMES = 64 };

/* How a hook changes what is counted, with SIM_SECTIONS. */
enum sim_change {
    SIM_NO_CHANGE,
    SIM_OPEN,  /* all threads are counted */
    SIM_CLOSE, /* they no longer are */
    SIM_JOIN,  /* this thread is counted, and while any has joined, so are those that never left */
    SIM_LEAVE, /* this thread is not counted until it joins again */
};

/* What a SIM_MARK record says of the counts since the last one. */
enum sim_mark {
    SIM_NO_MARK,
    SIM_MARK_ZERO,     /* they are not wanted */
    SIM_MARK_DUMP,     /* they are those of the benchmark that the text names */
    SIM_MARK_REPORT,   /* the same from a plug-in, whose text says more */
    SIM_MARK_OVERHEAD, /* they are what measuring costs, and are taken off the next report */
    SIM_MARK_BEGIN,    /* these three mean what the framework that asked for them says */
    SIM_MARK_CLOCK,    /* at a function's entry, the text is the stack pointer */
    SIM_MARK_END,
    SIM_MARKS,
};

struct sim_action {
    enum sim_change change;
    enum sim_mark mark;
};

/* A hook's `name` has the code of its entry's action in its lower half, and of its return's above.
 */
static inline uint16_t sim_action_code(struct sim_action action)
{
    return (uint16_t)(action.change | action.mark << 8);
}

static inline struct sim_action sim_action_of(uint16_t code)
{
    return (struct sim_action){code & 0xff, code >> 8};
}

/* A plug-in tests this path, followed by prepare, start, stop, overhead, report/TEXT or valgrind.
 */
#define SIM_PLUGIN_PATH "/proc/hwcount/"

/* Code in a file, by its offsets there. */
struct sim_range {
    uint64_t start, end;
    uint64_t entry; /* where a call begins; it can lie in another range */
    uint32_t kind;
    uint32_t name; /* which of the names to count inside */
};

enum sim_mailbox_state { SIM_MAILBOX_FREE, SIM_MAILBOX_TAKEN, SIM_MAILBOX_ASKED, SIM_MAILBOX_DONE };

/*
 * How the simulator asks hwcount for a file's ranges. Each side waits on `state` as a futex. The
 * answer is a SIM_RANGES record with three lists, the first two sorted and without overlaps: `id`
 * functions and stubs, the ranges to count inside, and those for the heap. After them come the
 * functions of call: events, sorted by their entries. For a runtime's map, it has a range of
 * addresses for each line, in their order, from the byte that the simulator has put in `answer`.
 */
struct sim_mailbox {
    uint32_t state;
    uint32_t server; /* a robust futex: it has FUTEX_OWNER_DIED once hwcount answers no more */
    uint64_t answer; /* the record's offset in the journal, or 0 */
    char path[4096];
};

/* The files that simulated processes are running. Only they use this. */
struct sim_running {
    uint32_t count; /* of the slots that have ever been used */
    struct {
        int32_t pid; /* or 0 if the slot is free */
        uint64_t device, inode;
    } slots[1024];
};

/*
 * The journal is a sparse file that hwcount and every simulated process map. This is its start, and
 * records follow. The simulator is run as `hwcount-sim JOURNAL PROGRAM ARGV0 ARGUMENT...`.
 */
struct sim_journal {
    uint64_t token; /* a random number, by which a process knows it again after an exec */
    uint64_t size;
    uint64_t used;   /* a writer takes its room by adding to this; above `size`, records are lost */
    uint64_t serial; /* the last number given to a process, a file or a path */
    uint64_t variations;  /* a SIM_BIT for each sim_variation that a process has met */
    uint64_t peak_memory; /* the most bytes that any one process has held so far */
    uint64_t peak_heap;   /* the same for its heap */
    struct sim_settings settings;
    struct sim_mailbox mailbox;
    struct sim_running running;
};

/* The journal is whole if each process that began also ended, and none gave up. */
enum sim_record_kind {
    SIM_VOID,   /* taken back, as when an exec fails */
    SIM_BEGAN,  /* `id` is the process; the text is its program */
    SIM_EXECS,  /* `id` is the process; the text is its next program */
    SIM_ENDED,  /* `id` is the process */
    SIM_THREAD, /* counts since the last record of the thread `id`; the text is its name */
    SIM_FILE,   /* gives the number `id` to the file that the text names */
    SIM_SITE,   /* counts of the instruction at offset `address` in file `id`, or in memory if 0 */
    SIM_PATH,   /* a function, placed as for SIM_SITE; a `struct sim_path` in place of counts */
    SIM_CALL,   /* the same with a `struct sim_call` */
    SIM_FORKED, /* the process began as a copy of the one whose pid is `id` */
    SIM_JIT_DUMP,     /* it has mapped the jitdump file that the text names */
    SIM_CALLS_INSIDE, /* the name `id` was entered `address` times; the text is "inlined" or "" */
    SIM_RANGES,       /* from hwcount: `address` ranges in place of counts; see sim_mailbox */
    SIM_SYSTEM_CALL,  /* counts of the system call whose number is `id` */
    SIM_NO_ALLOCATOR, /* no file that the process ran has a function named malloc */
    SIM_HEAP,   /* a `struct sim_heap` in place of counts. It replaces any with the same `id` */
    SIM_ORIGIN, /* the path `address` in the heap `id`: its new allocations, and what it holds */
    SIM_TOUCH, /* an instruction, placed as for SIM_SITE; a `struct sim_touch` in place of counts */
    SIM_ROW, /* counts made while the ranges with the names in the bits of `address` were running */
    SIM_OTHER_THREAD, /* counts made outside while another was inside; `id` is 1 if that is not
                         exact */
    SIM_MARK,         /* `id` is an enum sim_mark; `address` is the offset of standard output */

    /* Why a process was not counted to its end. Unless it says otherwise, it went on natively. */
    SIM_FIRST_REFUSAL,
    SIM_UNKNOWN = SIM_FIRST_REFUSAL, /* an instruction at `address`; the text spells its bytes */
    SIM_USES_GS,                     /* the same, for one that uses %gs */
    SIM_PRIVILEGED,                  /* the program named is setuid, or cannot be read */
    SIM_FOREIGN,                     /* the program named is for another CPU */
    SIM_UNREACHABLE,                 /* the journal was out of reach of the program named */
    SIM_NESTED,                      /* the program named is the simulator */
    SIM_FILTERED,                    /* a filter or a policy forbids what the simulator does */
    SIM_DEBUGGED,                    /* it asked to be traced or single-stepped */
    SIM_NO_MEMORY,                   /* the simulator had no room; the process may have ended */
    SIM_ENGINE_FAULT,                /* a bug at `address`, as SIM_UNKNOWN; the process ended */
    SIM_WILD_BRANCH,                 /* it branched to `address`, which no CPU can hold */
    SIM_RECORD_KINDS,
};

/* Followed by a count for each of `quantities`, a text, and zeros up to a multiple of 8 bytes. */
struct sim_record {
    uint32_t kind, size;
    uint32_t pid, id;
    uint64_t address;
    uint64_t quantities;
};

/* Past this many paths, the thinnest are folded, and so is all that lies deeper than the second. */
enum { SIM_MAX_PATHS = 1 << 17, SIM_MAX_DEPTH = 500 };

enum sim_site_flag {
    SIM_SITE_NONE = 1 << 0,    /* the function begins a stack */
    SIM_SITE_JUMPS = 1 << 1,   /* to code without known bounds, which may be the same function's */
    SIM_SITE_UNKNOWN = 1 << 2, /* the address is only that of the calling function */
};

/* The instruction that made a call, placed as for SIM_SITE, and the thread that ran it. */
struct sim_call_site {
    uint64_t address;
    uint32_t file, thread;
    uint64_t flags;
};

/*
 * What the calls of one function from one site add up to. The costs include the callee's callees.
 * They differ only in what they leave out under recursion; see struct call_site.
 */
struct sim_call_amounts {
    uint64_t calls;
    int64_t total, outermost, outermost_from_caller, outermost_in_binary, innermost;
    int64_t in_stub; /* if the callee is a stub: its own cost, which counts as the site's */
};

struct sim_call {
    struct sim_call_site site;
    uint64_t caller; /* the start of the calling function, in the site's file */
    struct sim_call_amounts amounts;
};

/* One call path. A path's record comes after its parent's. */
struct sim_path {
    uint32_t id, parent; /* the parent of a root is 0 */
    uint64_t calls;
    int64_t cost;       /* of the function itself */
    uint64_t is_folded; /* the calls between its parent and it are left out */
    struct sim_call_site site;
};

enum sim_data {
    SIM_DATA_UNKNOWN,
    SIM_DATA_HEAP,     /* `place` is the call path that allocated it */
    SIM_DATA_MAPPING,  /* or that mapped it */
    SIM_DATA_VARIABLE, /* `place` is a file, and `offset` the start of a SIM_RANGE_VARIABLE */
    SIM_DATA_STACK,
    SIM_DATA_ALLOCATOR, /* what an allocator has mapped, outside the blocks that are in use */
    SIM_DATA_CODE,
    SIM_DATA_KINDS,
};

/* What an instruction has caused of one quantity in one piece of data. */
struct sim_touch {
    uint16_t kind, quantity;
    uint32_t place;
    uint64_t offset;
    uint64_t amount;

    /* Only for SIM_SHARING_MISSES, and otherwise `line` is 0. */
    uint64_t line;          /* the address of the cache line */
    int64_t line_in_data;   /* that less the start of the block or the variable */
    uint64_t bytes_of_line; /* a bit for each at which an access began */
};

enum { SIM_HEAP_SLICES = 512 };

/* One process's heap over time, which is measured in the instructions of all its threads. */
struct sim_heap {
    uint64_t peak;
    uint64_t instructions, slice;
    uint64_t held[SIM_HEAP_SLICES]; /* the most bytes during each slice */
};

/*
 * What a simulated program can ask, in the form of Valgrind's client requests. The upper half of a
 * request's first word is the number of quantities that the program has room for. The libraries of
 * the first releases leave that 0, and have room for SIM_FIRST_QUANTITIES.
 */
enum sim_request {
    /* (quantities): counts these too from now on. Answers with a moment, for SIM_READ. */
    SIM_WATCH = 'H' << 24 | 'W' << 16,
    /* (counts, moment): this thread's, and unless `moment` is 0, those of threads begun since. */
    SIM_READ,
    /* Answers with 1 if the heap has been followed from the start. */
    SIM_KNOWS_HEAP,
};

enum { SIM_FIRST_QUANTITIES = 32 };

/* A moment for SIM_READ that stands for every thread of the process, running or ended. */
#define SIM_ALL_THREADS UINT64_MAX
