#include "base/map.h"

#include <string.h>
#include <sys/param.h>

uint64_t map_hash(const void *key, size_t size)
{
    uint64_t hash = size;

    for (size_t at = 0; at < size; at += sizeof(hash)) {
        uint64_t word = 0;

        /* A copy of a constant size is one load. */
        if (size - at >= sizeof(word))
            memcpy(&word, (const char *)key + at, sizeof(word));
        for (size_t i = at; size - at < sizeof(word) && i < size; i++)
            word |= (uint64_t)((const uint8_t *)key)[i] << 8 * (i - at);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static uint8_t *tags_of(const struct map *map)
{
    return (uint8_t *)(map->slots + 2 * map->entries.capacity);
}

/* An empty slot's tag is 0. */
static uint8_t tag_of(uint64_t hash)
{
    return (uint8_t)(hash >> 56 | 1);
}

static struct map_entry *look_up(const struct map *map, uint64_t hash, const void *key, size_t size)
{
    size_t mask = 2 * map->entries.capacity - 1;

    for (size_t at = hash & mask; map->slots && tags_of(map)[at]; at = (at + 1) & mask) {
        if (tags_of(map)[at] != tag_of(hash))
            continue;

        struct map_entry *entry = map->slots[at];
        if (entry->hash == hash && entry->key_size == size && memcmp(entry->key, key, size) == 0)
            return entry;
    }
    return NULL;
}

void *map_find(const struct map *map, const void *key, size_t key_size)
{
    return map_value(look_up(map, map_hash(key, key_size), key, key_size));
}

static void link_entry(struct map *map, struct map_entry *entry)
{
    size_t mask = 2 * map->entries.capacity - 1;
    size_t at = entry->hash & mask;

    while (tags_of(map)[at])
        at = (at + 1) & mask;
    tags_of(map)[at] = tag_of(entry->hash);
    map->slots[at] = entry;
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
    if (map->slots && capacity == map->entries.capacity) {
        link_entry(map, entry);
        return entry;
    }
    map->slots = arena_array(arena, 2 * map->entries.capacity, sizeof(*map->slots) + 1);
    if (!map->slots)
        return NULL;
    VEC_FOR (each, &map->entries)
        link_entry(map, *each);
    return entry;
}
