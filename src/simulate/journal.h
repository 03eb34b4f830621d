/* Reading what the simulator wrote. The simulated program could have written there too. */
#pragma once

#include "count/reading_table.h"
#include "sys/sim_protocol.h"

/* One record; its text points into the journal. */
struct journal_entry {
    struct sim_record head;
    uint64_t counts[SIM_QUANTITIES];
    struct sim_path path; /* In place of the counts, for SIM_PATH. */
    struct sim_call call; /* The same for SIM_CALL. */
    const void *payload;  /* The same for other kinds. It may not be aligned. */
    const char *text;
};

struct journal {
    const char *bytes;
    size_t size;
};

/* Steps `offset` past the entry. False at the end, or where the journal is damaged. */
bool journal_next(struct journal journal, size_t *offset, struct journal_entry *entry);

/* Returns why its counts are not the whole run's, if they are not. */
struct reason journal_verify(struct arena *arena, struct journal journal, bool may_lose_processes);

/* Returns the reason that a record of this kind gives, if it gives any. */
struct reason journal_refusal(struct arena *arena, enum sim_record_kind kind, uint64_t address,
                              const char *text);

/*
 * Adds the counts to the plan's simulated columns: all in the first row, or with `by_thread` in a
 * new row for each thread. False without memory.
 */
bool journal_fill(struct arena *arena, struct journal journal, const struct plan *plan,
                  bool by_thread, struct reading_table *readings);
