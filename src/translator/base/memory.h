/* The engine's own memory: pages, arrays that grow in place, and hash tables. */
#pragma once

#include "translator/base/layout.h"

/* It comes before all else here. */
void memory_start(void);
/* Zeroed pages, or NULL. */
void *memory_map(size_t size);
/* The same for a caller that cannot fail. Without memory it uses the reserve. */
void *memory_map_or_end(size_t size);
/* Like memory_map(), in huge pages if it fills one. */
void *memory_map_large(size_t size);
void memory_unmap(void *memory, size_t size);
/* The same for a thread's state. Each follows the last, so that all make one mapping. */
void *memory_map_thread(size_t size);
/* Puts the range in huge pages, if the kernel can. All that it touches of them must be mapped. */
void memory_make_huge(const void *start, size_t size);
/* Zeroed, and never freed. Without memory it uses the reserve. */
void *memory_keep(size_t size);

/* Whether the range reaches into the addresses that are set aside for the engine's data. */
bool memory_is_set_aside(uint64_t start, uint64_t end);
/* The same, or into the engine's own code: all that it cannot move out of a program's way. */
bool memory_is_fixed(uint64_t start, uint64_t end);
/* Whether nothing is mapped in the range. */
bool memory_is_free(uint64_t start, size_t size);

/*
 * A program can use up all its addresses, and must still run to its end. So the engine holds some
 * back. Whoever cannot do without memory frees them and tries again. That sets `memory_is_short`,
 * on which the program leaves the simulator. A second time, the process is killed.
 */
void memory_take_reserve(void);
void memory_use_reserve(void);
extern bool memory_is_short;

/* Under a lower RLIMIT_AS, what the engine takes would leave the program too little. */
#define LEAST_ADDRESS_SPACE (32 * MIB)

/* An array that never moves, and takes address space only as it fills. */
struct pool {
    uint8_t *start;
    size_t mapped, capacity;
    bool is_code;
    bool is_blocked; /* it could not grow, because the program has a mapping in the way */
};

/* At `address`, which is then executable; or anywhere, if that is 0. */
struct pool pool_create(uint64_t address, size_t capacity);
bool pool_grow(struct pool *pool, size_t size);

/* Has its first 2 MiB be one huge page too, if the kernel can. Later ones are so anyway. */
void pool_make_huge(struct pool *pool);

/* Whether the first `size` bytes can be used. */
static inline bool pool_reserve(struct pool *pool, size_t size)
{
    return size <= pool->mapped || pool_grow(pool, size);
}

/* A hash table from numbers other than 0 to numbers. All zeros is an empty one. */
struct table {
    struct table_entry {
        uint64_t key, value;
    } * entries;
    size_t count, capacity;
};

bool table_grow(struct table *table);

/* Whether a few more keys can be added. Adding one without room uses the reserve. */
static inline bool table_reserve(struct table *table, size_t more)
{
    return table->count + more <= table->capacity / 4 * 3 || table_grow(table);
}

/* Keys that differ only in their low bits lie side by side, and so are fetched together. */
static inline size_t table_home_of(uint64_t key)
{
    enum { NEIGHBOURS = 4 };

    return (key / NEIGHBOURS * UINT64_C(0x9e3779b97f4a7c15) >> 32) + key % NEIGHBOURS;
}

/* The key's entry, or the empty one that it would take. The table must have some. */
static inline struct table_entry *table_find(const struct table *table, uint64_t key)
{
    for (size_t at = table_home_of(key);; at++) {
        struct table_entry *entry = &table->entries[at & (table->capacity - 1)];

        if (entry->key == key || !entry->key)
            return entry;
    }
}

/* 0 if there is none. */
static inline uint64_t table_get(const struct table *table, uint64_t key)
{
    return table->count ? table_find(table, key)->value : 0;
}

/* The key's value, which starts as 0. The pointer holds until the next key is added. */
uint64_t *table_at(struct table *table, uint64_t key);
/* For a table of pointers: the key's object. A new key gets one of `size` from memory_keep(). */
void *table_object_at(struct table *table, uint64_t key, size_t size);
/* Returns the value that the key had. */
uint64_t table_remove(struct table *table, uint64_t key);
void table_clear(struct table *table);
