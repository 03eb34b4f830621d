#include "simulate/segments.h"

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

struct divider {
    struct arena *arena;
    struct segments segments;
    struct map open; /* From the pid of each process that leaves marks, to 1 + its open segment. */
    uint32_t last_marker;
};

static bool has_counts(enum sim_record_kind kind)
{
    return kind == SIM_THREAD || kind == SIM_SITE || kind == SIM_PATH || kind == SIM_CALL ||
           kind == SIM_ORIGIN || kind == SIM_TOUCH || kind == SIM_SYSTEM_CALL;
}

/* Returns NULL for a process that leaves no marks, or without memory. */
static struct segment *open_segment(struct divider *d, uint32_t pid)
{
    size_t *position = map_find(&d->open, &pid, sizeof(pid));

    if (position && !*position &&
        VEC_ADD(d->arena, &d->segments.list, (struct segment){.pid = pid}))
        *position = d->segments.list.count;
    return position && *position ? &d->segments.list.items[*position - 1] : NULL;
}

static void add_record(struct divider *d, const struct journal_entry *entry, size_t end)
{
    struct segment *segment = open_segment(d, entry->head.pid);

    if (!segment)
        segment = open_segment(d, d->last_marker);

    size_t *position = segment ? MAP_GET(d->arena, &d->segments.by_record, end, size_t) : NULL;
    if (!position)
        return;
    *position = (size_t)(segment - d->segments.list.items);
    for (size_t i = 0; entry->head.kind == SIM_THREAD && i < SIM_QUANTITIES; i++)
        segment->counts[i] += entry->counts[i];
}

static void close_segment(struct divider *d, const struct journal_entry *mark)
{
    struct segment *segment = open_segment(d, mark->head.pid);

    if (!segment)
        return;
    segment->mark = mark->head.id < SIM_MARKS ? mark->head.id : SIM_MARK_ZERO;
    segment->text = mark->text;
    segment->output_offset = mark->head.address;
    *(size_t *)map_find(&d->open, &mark->head.pid, sizeof(mark->head.pid)) = 0;
}

struct segments segments_of(struct arena *arena, struct journal journal, bool adopts_children)
{
    struct divider d = {.arena = arena};
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);)
        if (entry.head.kind == SIM_MARK)
            MAP_GET(arena, &d.open, entry.head.pid, size_t);
    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        if (has_counts(entry.head.kind))
            add_record(&d, &entry, offset);
        if (entry.head.kind != SIM_MARK)
            continue;
        close_segment(&d, &entry);
        d.last_marker = adopts_children ? entry.head.pid : 0;
    }
    return d.segments;
}

const struct segment *segment_of_record(const struct segments *segments, size_t end)
{
    static const struct segment whole_run = {.weight = 1};

    if (!segments)
        return &whole_run;

    const size_t *position = map_find(&segments->by_record, &end, sizeof(end));

    return position ? &segments->list.items[*position] : NULL;
}

int segments_weight(const struct segments *segments, size_t end, size_t benchmark)
{
    const struct segment *segment = segment_of_record(segments, end);

    return segment && segment->benchmark == benchmark ? segment->weight : 0;
}

void segments_erase_rest(const struct segments *segments, struct journal journal)
{
    struct journal_entry entry;

    for (size_t start = 0, end = 0; journal_next(journal, &end, &entry); start = end) {
        const struct segment *segment = segment_of_record(segments, end);
        char *payload = (char *)journal.bytes + start + sizeof(entry.head);

        if (!has_counts(entry.head.kind) || (segment && segment->weight == 1))
            continue;
        /* A path stays, as later ones name it as their parent. */
        if (entry.head.kind == SIM_PATH) {
            entry.path.calls = 0;
            entry.path.cost = 0;
            memcpy(payload, &entry.path, sizeof(entry.path));
        } else if (entry.head.kind == SIM_CALL) {
            memset(payload + offsetof(struct sim_call, amounts), 0, sizeof(entry.call.amounts));
        } else if (entry.head.kind == SIM_ORIGIN) {
            /* Only the allocations and their bytes are this segment's. The rest is what is held. */
            memset(payload, 0, MIN(2 * sizeof(uint64_t), (size_t)(entry.text - payload)));
        } else {
            memset(payload, 0, (size_t)(entry.text - payload));
        }
    }
}
