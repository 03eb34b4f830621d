/* Maps and reads the ring buffer into which the kernel writes an event's records. */
#pragma once

#include <stdbool.h>

#include "sys/kernel.h"

struct ring {
    int fd;
    bool owns_fd;
    struct perf_event_mmap_page *page; /* NULL while it is not mapped. */
    size_t size;                       /* The size of the data, which follows the first page. */
};

/*
 * Maps `pages`, which is 0 or a power of two, or fewer where locked memory is short. Returns 0 or a
 * negative errno.
 */
int ring_map(struct ring *ring, int fd, size_t pages);

/* Opens and maps an event that counts nothing, and writes the records that `wanted` asks for. */
int ring_open(struct ring *ring, struct perf_event_attr wanted, pid_t pid, int cpu, size_t pages);

/* Copies the next record, cut to `size` bytes. Returns its full size, or 0 if there is none. */
size_t ring_take(struct ring *ring, void *record, size_t size);

enum { MAX_RECORD_SIZE = 1 << 16 };

/*
 * Returns the next record where it lies, or NULL. One that wraps around is copied to `scratch`,
 * which has MAX_RECORD_SIZE bytes. It stays in the ring until ring_skip().
 */
const struct perf_event_header *ring_peek(const struct ring *ring, void *scratch);
void ring_skip(struct ring *ring, const struct perf_event_header *record);

void ring_close(struct ring *ring);
