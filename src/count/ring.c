#include "count/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

int ring_map(struct ring *ring, int fd, size_t pages)
{
    size_t page_size = (size_t)getpagesize();
    void *memory;
    int rc;

    while ((rc = kernel_perf_map(fd, (pages + 1) * page_size, &memory)) == -EPERM && pages > 1)
        pages /= 2;
    *ring = (struct ring){.fd = fd, .page = rc < 0 ? NULL : memory, .size = pages * page_size};
    return rc;
}

int ring_open(struct ring *ring, struct perf_event_attr wanted, pid_t pid, int cpu, size_t pages)
{
    *ring = (struct ring){0};
    wanted.size = sizeof(wanted);
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.config = PERF_COUNT_SW_DUMMY;
    wanted.exclude_kernel = wanted.exclude_hv = wanted.use_clockid = 1;
    wanted.clockid = CLOCK_MONOTONIC;

    int fd = kernel_perf_open(&wanted, pid, cpu, -1, 0);
    if (fd < 0)
        return fd;
    int rc = ring_map(ring, fd, pages);
    if (rc < 0)
        kernel_perf_close(fd);
    ring->owns_fd = rc == 0;
    return rc;
}

static void copy_out(const struct ring *ring, void *copy, size_t size)
{
    const char *data = (const char *)ring->page + getpagesize();
    size_t start = (size_t)(ring->page->data_tail % ring->size);
    size_t before_wrap = MIN(size, ring->size - start);

    memcpy(copy, data + start, before_wrap);
    memcpy((char *)copy + before_wrap, data, size - before_wrap);
}

/* Records are whole words, so a header never wraps around. */
static const struct perf_event_header *next_header(const struct ring *ring)
{
    const char *data = (const char *)ring->page + getpagesize();

    if (__atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) == ring->page->data_tail)
        return NULL;
    return (const void *)(data + ring->page->data_tail % ring->size);
}

const struct perf_event_header *ring_peek(const struct ring *ring, void *scratch)
{
    const struct perf_event_header *header = next_header(ring);

    if (!header || ring->page->data_tail % ring->size + header->size <= ring->size)
        return header;
    copy_out(ring, scratch, header->size);
    return scratch;
}

void ring_skip(struct ring *ring, const struct perf_event_header *record)
{
    __atomic_store_n(&ring->page->data_tail, ring->page->data_tail + record->size,
                     __ATOMIC_RELEASE);
}

size_t ring_take(struct ring *ring, void *record, size_t size)
{
    const struct perf_event_header *header = next_header(ring);

    if (!header)
        return 0;

    size_t full_size = header->size;
    copy_out(ring, record, MIN(size, full_size));
    ring_skip(ring, header);
    return full_size;
}

void ring_close(struct ring *ring)
{
    if (!ring->page)
        return;
    munmap(ring->page, ring->size + (size_t)getpagesize());
    if (ring->owns_fd)
        kernel_perf_close(ring->fd);
    ring->page = NULL;
}
