/* The ranges of addresses at which one process has code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end;
    uint64_t offset; /* The offset in the binary that `start` shows. */
    struct binary *binary;
};

/*
 * The ranges are disjoint. The highest comes first, because Linux places each new one below the
 * others. They are on the heap, so that they can be freed when the process exits.
 */
struct mappings {
    struct mapping *items;
    size_t count, capacity;
};

/*
 * The kernel does not report munmap(), so a new mapping cuts away whatever it overlaps. This and
 * the next return false without memory.
 */
bool mappings_insert(struct mappings *mappings, struct mapping added);
bool mappings_copy(struct mappings *to, const struct mappings *from);

/* Returns NULL if nothing is mapped there. */
const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address);

void mappings_clear(struct mappings *mappings);
