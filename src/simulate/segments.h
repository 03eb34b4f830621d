/* Divides the counts of a run at the marks that the simulator has left (tools/sections.h). */
#pragma once

#include "base/map.h"
#include "simulate/journal.h"

/* What one process counted since its last mark. */
struct segment {
    enum sim_mark mark; /* The one that ends it, or SIM_NO_MARK if the process ended. */
    uint32_t pid;
    const char *text;     /* The mark's. */
    size_t output_offset; /* How much the process had written to its standard output by then. */
    uint64_t counts[SIM_QUANTITIES];

    /* A framework fills these in. The counts are added to that benchmark's `weight` times. */
    size_t benchmark;
    int weight; /* 1, or -1 for what measuring costs, or 0 if they belong to no benchmark. */
};

struct segments {
    VEC(struct segment) list; /* Those of one process are in order. */
    struct map by_record;     /* From where a record of counts ends, to a position in the list. */
};

/*
 * With `adopts_children`, a process that leaves no marks belongs to the one that last left one. It
 * counts only if a counted thread has started it.
 */
struct segments segments_of(struct arena *arena, struct journal journal, bool adopts_children);

/*
 * Returns the segment of the record that ends at this offset, or NULL. If `segments` is NULL, the
 * whole run is one segment, of benchmark 0.
 */
const struct segment *segment_of_record(const struct segments *segments, size_t end);

/* Returns how many times that record counts for the benchmark. */
int segments_weight(const struct segments *segments, size_t end, size_t benchmark);

/* Sets the counts to 0 in each record whose segment has a weight other than 1. */
void segments_erase_rest(const struct segments *segments, struct journal journal);
