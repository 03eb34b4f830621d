/* Set-associative caches and TLBs: least recently used, write-allocate, without prefetching. */
#pragma once

#include <pub_tool_basics.h>

#include "sys/sim_protocol.h"

enum access { ACCESS_FETCH, ACCESS_LOAD, ACCESS_STORE, ACCESSES = 4 };

/* It holds each block's number inverted, so that zeroed memory is an empty cache. */
struct cache {
    struct sim_geometry shape;
    UInt shift;
    ULong *newest; /* one for each set. A hit here changes nothing, and needs no call */
    ULong *older;  /* ways - 1 for each set, the newest first */
};
extern struct cache caches[SIM_CACHES];

/* Gives memory to the caches that the wanted quantities depend on; the others have none. */
void caches_prepare(void);

/* `how` is the size times ACCESSES, plus the access. Spanning blocks, it misses at most once. */
void cache_access(Addr address, UWord how);
void cache_translate(Addr address, UWord how);
