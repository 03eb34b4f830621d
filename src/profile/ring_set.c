#include "profile/ring_set.h"

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "count/descriptors.h"
#include "sys/files.h"
#include "sys/memory_limits.h"

enum { MAX_TOTAL_SIZE = 128 << 20, SHARE_OF_MEMORY = 6 };

/*
 * A user may lock perf_event_mlock_kb for each CPU, and then what ulimit -l allows. Root has no
 * limit.
 */
static uint64_t allowance_for_each_cpu(struct arena *arena, size_t cpus)
{
    uint64_t base =
        1024 * (uint64_t)file_number(arena, "/proc/sys/kernel/perf_event_mlock_kb", 516);
    uint64_t memory = memory_available() / SHARE_OF_MEMORY;
    uint64_t more = MAX_TOTAL_SIZE;
    struct rlimit limit;

    if (geteuid() && getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        more = MIN(more, limit.rlim_cur);
    return MIN(base + more / cpus, memory / cpus);
}

static uint64_t size_for_each_cpu(const struct ring_set *set)
{
    uint64_t size = 0;

    for (size_t i = 0; i < STREAMS; i++)
        size += set->sizes[i] ? set->sizes[i] + (size_t)getpagesize() : 0;
    return size;
}

/* Halves the largest ring. The ring for mappings stays smaller, as their records are small. */
static bool shrink(struct ring_set *set)
{
    size_t largest = 0;
    size_t largest_size = 0;

    for (size_t i = 0; i < STREAMS; i++) {
        size_t size = set->sizes[i] * (i == STREAM_TASKS ? 4 : 1);

        if (size > largest_size && set->sizes[i] > (size_t)getpagesize()) {
            largest = i;
            largest_size = size;
        }
    }
    if (largest_size)
        set->sizes[largest] /= 2;
    return largest_size > 0;
}

/* The rings belong to this process, so that they do not hang up when a task exits. */
static int open_ring(struct ring_set *set, struct arena *arena, int cpu, enum stream stream)
{
    size_t size = set->sizes[stream];
    const struct perf_event_attr attr = {
        .disabled = 1, .watermark = 1, .wakeup_watermark = (uint32_t)(size / 8)};
    struct stream_ring added = {.cpu = cpu, .stream = stream};
    int rc = ring_open(&added.ring, attr, 0, cpu, size / (size_t)getpagesize());

    if (rc == 0 && added.ring.size < size)
        rc = -EPERM;
    if (rc == 0 && !VEC_ADD(arena, &set->rings, added))
        rc = -ENOMEM;
    if (rc < 0)
        ring_close(&added.ring);
    return rc;
}

static int open_rings(struct ring_set *set, struct arena *arena, const range_vec *cpus)
{
    int rc = 0;

    for (size_t i = 0; i < cpus->count * STREAMS && rc == 0; i++)
        if (set->sizes[i % STREAMS])
            rc = open_ring(set, arena, (int)cpus->items[i / STREAMS], i % STREAMS);
    if (rc < 0)
        ring_set_close(set);
    return rc;
}

int ring_set_open(struct ring_set *set, struct arena *arena, const range_vec *cpus,
                  struct error *error)
{
    if (!cpus->count)
        return ERROR(error, ENODEV, "cannot list the CPUs: /sys is not mounted");

    uint64_t allowance = allowance_for_each_cpu(arena, cpus->count);
    while (size_for_each_cpu(set) > allowance && shrink(set))
        continue;

    /* Another of this user's profilers may hold some of the allowance. */
    int rc = open_rings(set, arena, cpus);
    while ((rc == -EPERM || rc == -ENOMEM) && !arena->failed && shrink(set))
        rc = open_rings(set, arena, cpus);
    if (rc == -EMFILE)
        return descriptors_exhausted(cpus->count, error);
    if (rc < 0)
        return ERROR(error, -rc, "cannot set up the buffers for samples: %s%s", strerror(-rc),
                     rc == -EPERM ? "; raise 'ulimit -l'" : "");
    VEC_FOR (ring, &set->rings)
        ring->scratch = arena_array(arena, MIN(MAX_RECORD_SIZE, ring->ring.size), 1);
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

static size_t words_in(const struct perf_event_header *record)
{
    return record->size / sizeof(uint64_t);
}

/*
 * A mapping is written before any sample in it is taken, though perhaps to another ring. So once a
 * record has been seen, another look at the empty rings finds all that it depends on. No clock of
 * ours is involved, as it need not agree with the records'.
 */
static struct stream_ring *earliest_ring(struct ring_set *set)
{
    struct stream_ring *earliest = NULL;

    for (bool has_found_more = true; has_found_more;) {
        has_found_more = false;
        VEC_FOR (ring, &set->rings) {
            if (!ring->next && (ring->next = ring_peek(&ring->ring, ring->scratch))) {
                ring->next_time = record_time(&set->formats[ring->stream],
                                              (const uint64_t *)ring->next, words_in(ring->next));
                has_found_more = true;
            }
            if (ring->next && (!earliest || ring->next_time < earliest->next_time))
                earliest = ring;
        }
    }
    return earliest;
}

bool ring_set_drain(struct ring_set *set, struct recorder *recorder, size_t limit)
{
    for (size_t taken = 0; taken < limit; taken++) {
        struct stream_ring *ring = earliest_ring(set);
        struct record record;

        if (!ring)
            return true;
        record_decode(&set->formats[ring->stream], (const uint64_t *)ring->next,
                      words_in(ring->next), &record);
        record.ring = (size_t)(ring - set->rings.items);
        record.is_of_other_cpu = ring->is_of_other_cpu;
        recorder_take(recorder, ring->stream, &record);
        ring_skip(&ring->ring, ring->next);
        ring->next = NULL;
    }
    return false;
}

void ring_set_close(struct ring_set *set)
{
    while (set->rings.count)
        ring_close(&set->rings.items[--set->rings.count].ring);
}
