#include "base/map.h"

#include <string.h>
#include <sys/param.h>

uint64_t map_hash(const void *key, size_t size)
{
    uint64_t hash = size;

    for (size_t at = 0; at < size; at += sizeof(hash)) {
        uint64_t word = 0;

        memcpy(&word, (const char *)key + at, MIN(sizeof(word), size - at));
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static struct map_entry **bucket_of(const struct map *map, uint64_t hash)
{
    return &map->buckets[hash & (map->entries.capacity - 1)];
}

static struct map_entry *look_up(const struct map *map, uint64_t hash, const void *key, size_t size)
{
    struct map_entry *entry = map->buckets ? *bucket_of(map, hash) : NULL;

    while (entry &&
           (entry->hash != hash || entry->key_size != size || memcmp(entry->key, key, size) != 0))
        entry = entry->next;
    return entry;
}

void *map_find(const struct map *map, const void *key, size_t key_size)
{
    return map_value(look_up(map, map_hash(key, key_size), key, key_size));
}

static void link_entry(struct map *map, struct map_entry *entry)
{
    entry->next = *bucket_of(map, entry->hash);
    *bucket_of(map, entry->hash) = entry;
}

struct map_entry *map_entry(struct arena *arena, struct map *map, const void *key, size_t key_size,
                            size_t value_size)
{
    uint64_t hash = map_hash(key, key_size);
    struct map_entry *entry = look_up(map, hash, key, key_size);
    size_t capacity = map->entries.capacity;

    if (entry)
        return entry;
    value_size = roundup(value_size, sizeof(uint64_t));
    entry = arena_array(arena, 1, sizeof(*entry) + value_size + key_size + 1);
    if (!entry)
        return NULL;
    *entry = (struct map_entry){.hash = hash,
                                .key = memcpy((char *)(entry + 1) + value_size, key, key_size),
                                .key_size = key_size,
                                .value = entry + 1};
    if (!VEC_ADD(arena, &map->entries, entry))
        return NULL;
    if (map->buckets && capacity == map->entries.capacity) {
        link_entry(map, entry);
        return entry;
    }
    map->buckets = arena_array(arena, map->entries.capacity, sizeof(*map->buckets));
    if (!map->buckets)
        return NULL;
    VEC_FOR (each, &map->entries)
        link_entry(map, *each);
    return entry;
}
