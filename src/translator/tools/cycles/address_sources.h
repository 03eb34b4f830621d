/*
 * Finds the earlier loads from which a load's address was computed. A miss must wait for those,
 * while it overlaps with any other. The answer depends only on the last few runs, so it is kept.
 */
#pragma once

#include "translator/tools/cycles/runs.h"

enum { MAX_ADDRESS_SOURCES = 3, ADDRESS_SOURCE_BITS = 14 };

struct address_sources {
    uint32_t key;
    uint8_t distances[MAX_ADDRESS_SOURCES]; /* back in the log, or 0 */
};

/* All zeros is empty. */
struct address_source_cache {
    struct address_sources entries[1 << ADDRESS_SOURCE_BITS];
};

void address_sources_find(struct address_sources *sources, const struct run_history *history,
                          const uint64_t *run, unsigned index);

/* For the address number `index` of the run at `run`. `recent` is of the runs before it. */
static inline const struct address_sources *address_sources_of(struct address_source_cache *known,
                                                               const struct run_history *history,
                                                               const uint64_t *run, unsigned index,
                                                               uint64_t recent)
{
    uint64_t hash = (recent + ((uint64_t)run_trace_index(run_at(run)) << 4 | index)) * HASH_FACTOR;
    struct address_sources *sources = &known->entries[hash >> (64 - ADDRESS_SOURCE_BITS)];

    if (sources->key != (uint32_t)(hash >> 18)) {
        *sources = (struct address_sources){.key = (uint32_t)(hash >> 18)};
        address_sources_find(sources, history, run, index);
    }
    return sources;
}
