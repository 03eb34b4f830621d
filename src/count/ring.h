/* A ring buffer of the kernel's records. */
#pragma once

#include <stdbool.h>

#include "sys/kernel.h"

struct ring {
    int fd;
    bool owns_fd;
    struct perf_event_mmap_page *page; /* NULL while it is not mapped */
    size_t size;                       /* of the data after the first page */
};

/* Maps `pages`, 0 or a power of two; fewer where locked memory is short. Returns a negative errno.
 */
int ring_map(struct ring *ring, int fd, size_t pages);

/* The same for a new event that counts nothing, and writes the records that `wanted` asks for. */
int ring_open(struct ring *ring, struct perf_event_attr wanted, pid_t pid, int cpu, size_t pages);

/* Copies the next record, cut to `size` bytes. Returns its full size, or 0 if there is none. */
size_t ring_take(struct ring *ring, void *record, size_t size);

void ring_close(struct ring *ring);
