/*
 * The memory that `hwcount --regions` shares with the marked program. The command describes its
 * counters in the head; each thread opens them, and keeps a card for each region that it enters.
 * The program may have been linked with an older release, so a change of layout needs a new magic.
 */
#pragma once

#include "count/reading_table.h"

#define REGION_SHM_VARIABLE "HWCOUNT_REGIONS"
#define REGION_SHM_MAGIC UINT64_C(0x68776367626f6101)

enum {
    REGION_MAX_COUNTERS = 64,
    REGION_MAX_SLOTS = 1 << 17,
    REGION_NAME_SIZE = 128,
    REGION_REASON_SIZE = 256
};

enum region_error {
    REGION_ERROR_LONG_NAME = 1,
    REGION_ERROR_TOO_DEEP = 2,
    REGION_ERROR_NO_ROOM = 4, /* on the board, or in the program's memory */
};

struct region_counter {
    struct encoding encoding;
    uint32_t source, group, pmu; /* the PMU's type, or 0 for none */
    uint8_t excludes, is_pinned, is_spread, unused;
};

struct region_shm {
    /* The command's; the program only reads them. */
    uint64_t magic, columns;
    struct region_counter counters[REGION_MAX_COUNTERS];

    uint32_t slots, error_flags;
    char refusals[REGION_MAX_COUNTERS]
                 [REGION_REASON_SIZE]; /* why a thread could not count a column */
};

struct slot_reading {
    uint64_t count, enabled, running;
};

/* One of two is rewritten while the other stands, so that a crash tears neither. */
struct slot_copy {
    uint64_t check, calls;
    uint64_t missing, timed_apart; /* sets of columns */
    struct slot_reading cells[];
};

/* Followed by its two sides. */
struct region_slot {
    uint32_t tid; /* 0 until the card is ready */
    uint32_t copy, open, mismatches;
    char name[REGION_NAME_SIZE], thread[16];
};

static inline size_t slot_copy_size(size_t columns)
{
    return sizeof(struct slot_copy) + columns * sizeof(struct slot_reading);
}

static inline size_t slot_size(size_t columns)
{
    return sizeof(struct region_slot) + 2 * slot_copy_size(columns);
}

static inline size_t region_shm_size(size_t columns)
{
    return sizeof(struct region_shm) + REGION_MAX_SLOTS * slot_size(columns);
}

static inline struct slot_copy *slot_copy(struct region_slot *slot, size_t columns, uint32_t copy)
{
    return (struct slot_copy *)((char *)(slot + 1) + copy % 2 * slot_copy_size(columns));
}

/* What `check` must be. It shows up a stray write, not a forgery. */
uint64_t slot_check(const struct region_slot *slot, const struct slot_copy *copy, size_t columns);

/* The plan's counters but for its clocks, which come last. False if there are too many. */
bool region_shm_describe(struct region_shm *shm, const struct plan *plan);

/* The other way. Column `i` is `counters[i]`, or NULL where there is nothing to open. */
bool region_shm_plan(const struct region_shm *shm, struct machine *machine, struct plan *plan,
                     struct counter **counters);
