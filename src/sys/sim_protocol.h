/* All that hwcount shares with the simulator, which is another executable and has no libc. */
#pragma once

#include <stdint.h>

/* eventdb/sim.txt gives each a name and its meaning, by this number. */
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
    SIM_FIRST_MODELLED,
    SIM_L1_FETCH_MISSES = SIM_FIRST_MODELLED,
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
    SIM_QUANTITIES,
};

#define SIM_BIT(quantity) (UINT64_C(1) << (quantity))

enum sim_cache { SIM_L1I, SIM_L1D, SIM_LL, SIM_ITLB, SIM_DTLB, SIM_CACHES };

/* The simulator takes one `--cache=SETS,WAYS,BLOCK` for each, in order. */
struct sim_geometry {
    uint32_t sets, ways, block; /* the first and the last are powers of two */
};

/*
 * Every process appends records to one journal. It is whole if each process that began also ended,
 * and none gave up.
 */
enum sim_record_kind {
    SIM_BEGAN,      /* after a fork or an exec, even a failed one; the text is the program */
    SIM_EXECS,      /* the text is the next program */
    SIM_ENDED,      /* `address` is the number of faults that it handled */
    SIM_THREAD,     /* counts since the thread's last record; the text is its name */
    SIM_SITE,       /* counts of one instruction; `address` is its offset in the file named */
    SIM_UNKNOWN,    /* it met an instruction that Valgrind lacks; the text spells its bytes */
    SIM_PRIVILEGED, /* it runs the program named natively, as that is setuid */
    SIM_FOREIGN,    /* it runs the program named natively, as that is not for x86-64 */
    SIM_RECORD_KINDS,
};

/* Followed by a count for each of `quantities`, a text, and zeros up to a multiple of 8 bytes. */
struct sim_record {
    uint32_t kind, size;
    uint32_t pid, tid;
    uint64_t address;
    uint64_t quantities;
};

/* What a simulated program can ask, as Valgrind's client requests. */
enum sim_request {
    /* (quantities): counts these too from now on. Answers with a moment, for SIM_READ. */
    SIM_WATCH = 'H' << 24 | 'W' << 16,
    /* (counts, moment): this thread's, and unless `moment` is 0, those of threads begun since. */
    SIM_READ,
};
