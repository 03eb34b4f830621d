/* A hash table from bytes to values, in an arena. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct map_entry {
    uint64_t hash;
    const void *key; /* The map's own copy, with a 0 after it. */
    size_t key_size;
    void *value;
};

struct map {
    VEC(struct map_entry *) entries; /* They are in the order in which they were added. */
    /*
     * There are twice as many slots as `entries` has room for. A byte for each follows them, with a
     * part of its hash, so that the search for a new key in a large map seldom misses the cache.
     */
    struct map_entry **slots;
};

/* Returns the key's entry, which never moves; a new one has a zeroed value. NULL without memory. */
struct map_entry *map_entry(struct arena *arena, struct map *map, const void *key, size_t key_size,
                            size_t value_size);
/* Returns the key's value, or NULL if the key is not there. */
void *map_find(const struct map *map, const void *key, size_t key_size);

uint64_t map_hash(const void *key, size_t size);

static inline void *map_value(const struct map_entry *entry)
{
    return entry ? entry->value : NULL;
}

/* As map_entry(), but returns the value. `key` must be a variable without padding. */
#define MAP_GET(arena, map, key, type)                                                             \
    ((type *)map_value(map_entry(arena, map, &(key), sizeof(key), sizeof(type))))
