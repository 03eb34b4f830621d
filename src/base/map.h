/* A hash table from bytes to values, in an arena. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct map_entry {
    struct map_entry *next;
    uint64_t hash;
    const void *key; /* a copy, with a 0 after it */
    size_t key_size;
    void *value;
};

struct map {
    VEC(struct map_entry *) entries; /* in order of arrival */
    struct map_entry **buckets;      /* as many as `entries` has room for */
};

/* The key's entry, made with a zeroed value if it is new. It never moves. NULL without memory. */
struct map_entry *map_entry(struct arena *arena, struct map *map, const void *key, size_t key_size,
                            size_t value_size);
/* The key's value, or NULL. */
void *map_find(const struct map *map, const void *key, size_t key_size);

uint64_t map_hash(const void *key, size_t size);

static inline void *map_value(const struct map_entry *entry)
{
    return entry ? entry->value : NULL;
}

/* The value for a key that is a variable without padding. */
#define MAP_GET(arena, map, key, type)                                                             \
    ((type *)map_value(map_entry(arena, map, &(key), sizeof(key), sizeof(type))))
