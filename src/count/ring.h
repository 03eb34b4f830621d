/* A ring buffer of the kernel's records. */
#pragma once

#include "sys/kernel.h"

struct ring {
    int fd;
    struct perf_event_mmap_page *page; /* NULL while it is not mapped */
    size_t size;                       /* of the data after the first page */
};

/*
 * Opens an event that counts nothing, with any records that `wanted` asks for, and maps `pages`
 * (0 or a power of two) for them: fewer where locked memory is short. Returns a negative errno.
 */
int ring_open(struct ring *ring, struct perf_event_attr wanted, pid_t pid, int cpu, size_t pages);

/* Copies the next record, cut to `size` bytes. Returns its full size, or 0 if there is none. */
size_t ring_take(struct ring *ring, void *record, size_t size);

void ring_close(struct ring *ring);
