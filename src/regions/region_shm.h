/*
 * The memory that `hwcount --regions` shares with the marked program. The command describes its
 * counters in the head; each thread opens them, and keeps a card for each region that it enters.
 * The program may have been linked with an older release, so a change of layout needs a new magic.
 */
#pragma once

#include "count/reading_table.h"

#define BOARD_VARIABLE "HWCOUNT_REGIONS"
#define BOARD_MAGIC UINT64_C(0x68776367626f6101)

enum { BOARD_COUNTERS = 64, BOARD_CARDS = 1 << 17, BOARD_NAME = 128, BOARD_REFUSAL = 256 };

enum board_trouble {
    TROUBLE_LONG_NAME = 1,
    TROUBLE_TOO_DEEP = 2,
    TROUBLE_NO_ROOM = 4, /* on the board, or in the program's memory */
};

struct board_counter {
    struct encoding encoding;
    uint32_t source, group, pmu; /* the PMU's type, or 0 for none */
    uint8_t excludes, is_pinned, is_spread, unused;
};

struct board {
    /* The command's; the program only reads them. */
    uint64_t magic, columns;
    struct board_counter counters[BOARD_COUNTERS];

    uint32_t cards, troubles;
    char refusals[BOARD_COUNTERS][BOARD_REFUSAL]; /* why a thread could not count a column */
};

struct card_cell {
    uint64_t count, enabled, running;
};

/* One of two is rewritten while the other stands, so that a crash tears neither. */
struct card_side {
    uint64_t check, calls;
    uint64_t missing, timed_apart; /* sets of columns */
    struct card_cell cells[];
};

/* Followed by its two sides. */
struct card {
    uint32_t tid; /* 0 until the card is ready */
    uint32_t side, open, mismatches;
    char name[BOARD_NAME], thread[16];
};

static inline size_t card_side_size(size_t columns)
{
    return sizeof(struct card_side) + columns * sizeof(struct card_cell);
}

static inline size_t card_size(size_t columns)
{
    return sizeof(struct card) + 2 * card_side_size(columns);
}

static inline size_t board_size(size_t columns)
{
    return sizeof(struct board) + BOARD_CARDS * card_size(columns);
}

static inline struct card_side *card_side(struct card *card, size_t columns, uint32_t side)
{
    return (struct card_side *)((char *)(card + 1) + side % 2 * card_side_size(columns));
}

/* What `check` must be. It shows up a stray write, not a forgery. */
uint64_t card_check(const struct card *card, const struct card_side *side, size_t columns);

/* The plan's counters but for its clocks, which come last. False if there are too many. */
bool board_describe(struct board *board, const struct plan *plan);

/* The other way. Column `i` is `counters[i]`, or NULL where there is nothing to open. */
bool board_plan(const struct board *board, struct machine *machine, struct plan *plan,
                struct counter **counters);
