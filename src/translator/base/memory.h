/*
 * The engine's own memory, and where things lie in the address space.
 *
 * Libraries, the code cache and a position-independent program lie within 2 GiB, so that a copied
 * instruction still reaches its data. All is inside the range that the sanitizers leave to
 * programs.
 */
#pragma once

#include "translator/base/runtime.h"

#define PROGRAM_BASE UINT64_C(0x555555554000) /* as the kernel has it, without randomisation */
#define CODE_BASE UINT64_C(0x555540000000)
#define CODE_SIZE (256 * MIB)
#define LIBRARIES_END CODE_BASE
#define LIBRARIES_BASE (LIBRARIES_END - 1536 * MIB)
#define DATA_BASE UINT64_C(0x560000000000)
#define THREADS_BASE UINT64_C(0x561000000000)
#define JOURNAL_BASE (THREADS_BASE - 16384 * MIB)
#define FILE_PAGE (JOURNAL_BASE - 2 * MIB) /* a mapping of the program's file; see identity.c */

/* Zeroed pages, or NULL. */
void *memory_map(size_t size);
void memory_unmap(void *memory, size_t size);
/* The same for a thread's state. Each follows the last, so that all make one mapping. */
void *memory_map_thread(size_t size);
/* Zeroed, and never freed. Without memory the process ends, with the cause in the journal. */
void *memory_keep(size_t size);
bool memory_is_ours(uint64_t start, uint64_t end);

/* An array that never moves, and takes address space only as it fills. */
struct pool {
    uint8_t *start;
    size_t mapped, capacity;
};

/* At `address`, which is then executable; or anywhere, if that is 0. */
struct pool pool_create(uint64_t address, size_t capacity);
bool pool_grow(struct pool *pool, size_t size);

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

/* Whether a few more keys can be added. Adding one without room ends the process. */
static inline bool table_reserve(struct table *table, size_t more)
{
    return table->count + more <= table->capacity / 4 * 3 || table_grow(table);
}

/* 0 if there is none. */
uint64_t table_get(const struct table *table, uint64_t key);
/* The key's value, which starts as 0. The pointer holds until the next key is added. */
uint64_t *table_at(struct table *table, uint64_t key);
void table_clear(struct table *table);
