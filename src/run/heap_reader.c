#include "run/heap_reader.h"

#include <string.h>
#include <sys/param.h>

#include "simulate/allocators.h"
#include "simulate/launch.h"
#include "symbols/names.h"

/* Where a process's heap was last written, which it is again after an exec that fails. */
struct last_record {
    size_t offset;
    uint64_t peak;
};

struct known_callee {
    struct frame callee;
    bool is_known;
};

struct heaps {
    struct map last_records; /* From a heap's id. */
    const struct last_record *highest;
};

static struct code_reader reader_at_start(const struct heap_reader *h)
{
    return (struct code_reader){h->reader.journal, h->reader.spaces, h->reader.began};
}

void heap_reader_open(struct heap_reader *h, struct recording *r, struct journal journal)
{
    *h = (struct heap_reader){.recording = r,
                              .reader = {journal, &r->stacks.spaces, r->began},
                              .is_unwound = !r->options->call_graph};
    while (code_reader_next(&h->reader, SIM_PATH)) {
        path_table_add(&h->scratch, &h->paths, &h->reader);
    }
}

void heap_reader_close(struct heap_reader *h)
{
    h->recording->arena->failed |= h->scratch.failed;
    arena_free(&h->scratch);
}

static bool is_allocator(struct heap_reader *h, struct frame frame)
{
    frame.offset &= ~FRAME_HAS_NO_LINE;

    uint8_t *known = MAP_GET(&h->scratch, &h->allocators, frame, uint8_t);

    if (known && !*known)
        *known = 1 + (frame.binary->kind == BINARY_FILE && frame_is_in_allocator(frame));
    return known && *known > 1;
}

#ifdef __aarch64__
enum { CALL_LENGTH = 4 };

/* If the bytes are a direct call, gives how far past their end it goes. */
static bool read_call(const uint8_t *bytes, int32_t *distance)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof(word));
    *distance = ((int32_t)(word << 6) >> 4) - CALL_LENGTH;
    return word >> 26 == 0x25;
}
#else
enum { CALL_LENGTH = 5 };

static bool read_call(const uint8_t *bytes, int32_t *distance)
{
    memcpy(distance, bytes + 1, sizeof(*distance));
    return *bytes == 0xe8;
}
#endif

/* Returns the function that a direct call goes to. It has no binary if that is not known. */
static struct frame callee_of(struct frame call)
{
    struct binary *b = call.binary;
    const uint8_t *bytes = b->kind == BINARY_FILE && binary_is_readable(b)
                               ? binary_bytes(b, call.offset + 1 - CALL_LENGTH, CALL_LENGTH)
                               : NULL;
    int32_t distance;
    uint64_t address;

    if (!bytes || !read_call(bytes, &distance))
        return (struct frame){0};

    struct frame callee = {b, call.offset + 1 + (uint64_t)(int64_t)distance};
    struct symbol symbol = frame_function(callee);
    bool is_function = binary_address_of(b, callee.offset, &address) && address == symbol.start &&
                       symbol.name && !strstr(symbol.name, "@plt");
    return is_function ? callee : (struct frame){0};
}

/* A function that ends in `return malloc(n)` has left the stack, but its caller's call names it. */
static size_t restore_tail_calls(struct heap_reader *h, const struct frame *unwound, size_t depth,
                                 struct frame *frames)
{
    size_t count = 0;

    for (size_t i = 0; i < depth; i++) {
        struct known_callee *target =
            MAP_GET(&h->scratch, &h->callees, unwound[i], struct known_callee);

        if (target && !target->is_known)
            *target = (struct known_callee){callee_of(unwound[i]), true};
        if (target && target->callee.binary &&
            (!i || !frames_share_function(target->callee, unwound[i - 1])))
            frames[count++] = frame_without_line(target->callee);
        frames[count++] = unwound[i];
    }
    return count;
}

size_t heap_reader_frames(struct heap_reader *h, uint32_t id, struct frame frames[MAX_FRAMES + 1])
{
    enum { DEEPEST_ALLOCATOR = 8 };
    const struct counted_path *path = path_table_find(&h->paths, id);
    struct frame all[2 * (MAX_FRAMES + 1)];
    size_t depth = path ? path_frames(&h->paths, path, frames, MAX_FRAMES + 1) : 0;
    size_t skipped = 0;

    if (h->is_unwound)
        depth = restore_tail_calls(h, frames, depth, all);
    else
        memcpy(all, frames, depth * sizeof(*frames));
    for (size_t i = 1; i < depth && i <= DEEPEST_ALLOCATOR; i++)
        if (is_allocator(h, all[i - 1]))
            skipped = i;
    depth = MIN(depth - skipped, MAX_FRAMES + 1);
    memcpy(frames, all + skipped, depth * sizeof(*frames));
    return depth;
}

static struct heaps find_heaps(struct heap_reader *h)
{
    struct heaps heaps = {0};
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(h->reader.journal, &offset, &entry);) {
        struct last_record *last =
            entry.head.kind == SIM_HEAP
                ? MAP_GET(&h->scratch, &heaps.last_records, entry.head.id, struct last_record)
                : NULL;

        if (!last)
            continue;
        last->offset = offset;
        memcpy(&last->peak, (const char *)entry.payload + offsetof(struct sim_heap, peak),
               sizeof(last->peak));
        if (!heaps.highest || last->peak > heaps.highest->peak)
            heaps.highest = last;
    }
    return heaps;
}

/* Leaves in an origin's counts only those that are to be added up. */
static void settle_counts(const struct heaps *heaps, struct code_reader *r)
{
    const struct last_record *last =
        map_find(&heaps->last_records, &r->entry.head.id, sizeof(r->entry.head.id));
    uint64_t *counts = r->entry.counts;
    bool is_final = last && r->offset > last->offset;

    if (!is_final)
        counts[SIM_LEAKED_BYTES] = 0;
    if (!is_final || last != heaps->highest)
        counts[SIM_PEAK_HEAP] = 0;
}

/* Threads with the same stack share a path, so a process's threads are added together. */
void heap_reader_add_stacks(struct heap_reader *h, const term_vec *terms)
{
    struct stacks *stacks = &h->recording->stacks;
    struct heaps heaps = find_heaps(h);
    struct code_reader r = reader_at_start(h);
    struct frame frames[MAX_FRAMES + 1];

    while (code_reader_next(&r, SIM_ORIGIN)) {
        settle_counts(&heaps, &r);

        int64_t weight = simulation_weigh(terms, r.entry.counts);
        size_t depth =
            weight > 0 ? heap_reader_frames(h, (uint32_t)r.entry.head.address, frames) : 0;
        if (!depth)
            continue;
        stacks_set_thread(stacks, (pid_t)r.entry.head.pid, 0, r.program);
        stacks_add_exact(stacks, frames, depth, (uint64_t)weight, 0);
    }
}

void heap_reader_add_history(struct heap_reader *h)
{
    struct heaps heaps = find_heaps(h);
    struct code_reader r = reader_at_start(h);
    struct heap_history *history = &h->recording->profile->heap;
    struct arena *arena = h->recording->arena;
    struct sim_heap heap;

    while (code_reader_next(&r, SIM_HEAP)) {
        if (!heaps.highest || r.offset != heaps.highest->offset)
            continue;
        memcpy(&heap, r.entry.payload, sizeof(heap));
        if (!heap.slice || heap.instructions / heap.slice >= SIM_HEAP_SLICES ||
            heap.instructions > INT64_MAX || heap.slice > INT64_MAX)
            return;
        *history = (struct heap_history){r.entry.head.pid, arena_keep(arena, r.program),
                                         heap.instructions, heap.slice};
        for (size_t i = 0; i <= heap.instructions / heap.slice; i++)
            VEC_ADD(arena, &history->held, MIN(heap.held[i], INT64_MAX));
    }
}
