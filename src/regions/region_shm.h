/*
 * The memory that `hwcount --regions` shares with the marked program. The command describes its
 * counters in the header. Each thread opens them, and keeps a slot for each region that it enters.
 *
 * The header is followed by the slots, and those by the parent of each. Release 0.1.0 knows no
 * parents, and needs room for REGION_MAX_SLOTS slots. Programs may be linked with it, so the layout
 * of the header and of a slot must stay as it is.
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
    REGION_ERROR_NO_ROOM = 4, /* The slots or the program's memory ran out. */
};

enum region_counter_flag { REGION_COUNTER_EXCLUSIVE = 1, REGION_COUNTER_NEEDS_SLOTS = 2 };

struct region_counter {
    struct encoding encoding;
    uint32_t source, group, pmu; /* `pmu` is the PMU's type, or 0 for none. */
    uint8_t excludes, is_pinned, is_spread;
    uint8_t flags; /* Release 0.1.0 ignores these, which change only how it is scheduled. */
};

struct region_shm {
    /* The command writes these, and the program only reads them. */
    uint64_t magic, columns;
    struct region_counter counters[REGION_MAX_COUNTERS];

    uint32_t slots, error_flags;
    /* For each column, why a thread could not count it. */
    char reasons[REGION_MAX_COUNTERS][REGION_REASON_SIZE];
};

struct slot_reading {
    uint64_t count, enabled, running;
};

/* A slot has two copies of its counts, and rewrites the older, so that a crash tears neither. */
struct slot_copy {
    uint64_t check, calls;
    uint64_t missing, timed_apart; /* Each has a bit for each column. */
    struct slot_reading cells[];
};

/* One region of one thread. Its two copies follow it. */
struct region_slot {
    uint32_t tid;  /* It is 0 until the slot is ready. */
    uint32_t copy; /* Its lowest bit picks the current copy. */
    uint32_t open, mismatches;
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

_Static_assert(sizeof(struct region_shm) == 19480 && sizeof(struct region_slot) == 160 &&
                   sizeof(struct slot_copy) == 32 && sizeof(struct slot_reading) == 24,
               "the layout is that of release 0.1.0");

static inline size_t region_shm_size(size_t columns, size_t capacity)
{
    return sizeof(struct region_shm) + capacity * (slot_size(columns) + sizeof(uint32_t));
}

/* How many slots fit in `size` bytes, which must hold the header. */
static inline size_t region_shm_capacity(size_t columns, size_t size)
{
    size_t capacity = (size - sizeof(struct region_shm)) / (slot_size(columns) + sizeof(uint32_t));

    return capacity < REGION_MAX_SLOTS ? capacity : REGION_MAX_SLOTS;
}

static inline struct region_slot *region_shm_slot(struct region_shm *shm, size_t columns,
                                                  size_t index)
{
    return (struct region_slot *)((char *)(shm + 1) + index * slot_size(columns));
}

/*
 * For each slot, one more than the index of the innermost slot that has enclosed all its calls, or
 * 0 if none has.
 */
static inline uint32_t *region_shm_parents(struct region_shm *shm, size_t columns, size_t capacity)
{
    return (uint32_t *)region_shm_slot(shm, columns, capacity);
}

static inline struct slot_copy *slot_copy(struct region_slot *slot, size_t columns, uint32_t copy)
{
    return (struct slot_copy *)((char *)(slot + 1) + copy % 2 * slot_copy_size(columns));
}

/* The checksum of a copy. It reveals a stray write, not a forgery. */
uint64_t slot_check(const struct region_slot *slot, const struct slot_copy *copy, size_t columns);

/* Describes the plan's counters, except for its clocks. Returns false if there are too many. */
bool region_shm_describe(struct region_shm *shm, const struct plan *plan);

/*
 * Rebuilds a plan from the header: the inverse of region_shm_describe(). `counters[i]` becomes the
 * counter of column `i`, or NULL where there is nothing to open.
 */
bool region_shm_plan(const struct region_shm *shm, struct machine *machine, struct plan *plan,
                     struct counter **counters);
