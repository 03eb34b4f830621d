#include "symbols/mappings.h"

#include <stdlib.h>
#include <string.h>

/* Returns the position of the first mapping that starts at or below the address. */
static size_t first_at_or_below(const struct mappings *mappings, uint64_t address)
{
    size_t low = 0;

    for (size_t high = mappings->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (mappings->items[middle].start > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool reserve(struct mappings *mappings, size_t count)
{
    if (count <= mappings->capacity)
        return true;

    struct mapping *items = reallocarray(mappings->items, 2 * count, sizeof(*items));
    if (!items)
        return false;
    mappings->items = items;
    mappings->capacity = 2 * count;
    return true;
}

bool mappings_insert(struct mappings *mappings, struct mapping added)
{
    if (added.end <= added.start)
        return true;
    if (!reserve(mappings, mappings->count + 2))
        return false;

    struct mapping *items = mappings->items;
    struct mapping pieces[3];
    size_t first = first_at_or_below(mappings, added.end - 1);
    size_t end = first;
    size_t count = 0;

    while (end < mappings->count && items[end].end > added.start)
        end++;
    if (first < end && items[first].end > added.end) {
        pieces[count] = items[first];
        pieces[count].offset += added.end - items[first].start;
        pieces[count++].start = added.end;
    }
    pieces[count++] = added;
    if (first < end && items[end - 1].start < added.start) {
        pieces[count] = items[end - 1];
        pieces[count++].end = added.start;
    }
    memmove(&items[first + count], &items[end], (mappings->count - end) * sizeof(added));
    memcpy(&items[first], pieces, count * sizeof(added));
    mappings->count = mappings->count - (end - first) + count;
    return true;
}

bool mappings_copy(struct mappings *to, const struct mappings *from)
{
    to->count = 0;
    if (!from->count)
        return true;
    if (!reserve(to, from->count))
        return false;
    memcpy(to->items, from->items, from->count * sizeof(*from->items));
    to->count = from->count;
    return true;
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
    size_t at = first_at_or_below(mappings, address);

    return at < mappings->count && address < mappings->items[at].end ? &mappings->items[at] : NULL;
}

void mappings_clear(struct mappings *mappings)
{
    free(mappings->items);
    *mappings = (struct mappings){0};
}
