#include "simulate/system_calls.h"

#include <asm/unistd.h>
#include <stdlib.h>
#include <string.h>

#include "simulate/system_call_names.h"

static const char *name_of(struct arena *arena, uint32_t number)
{
    static const struct {
        uint32_t number;
        const char *name;
    } names[] = {SYSTEM_CALL_NAMES};

    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (names[i].number == number)
            return names[i].name;
    return number == UINT32_MAX ? "[unknown]" : arena_printf(arena, "syscall_%u", number);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct system_call_count *)a)->name,
                  ((const struct system_call_count *)b)->name);
}

system_call_count_vec journal_system_calls(struct arena *arena, struct journal journal,
                                           const struct segments *segments, size_t benchmark)
{
    system_call_count_vec calls = {0};
    struct journal_entry entry;
    struct map sums = {0};

    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        int64_t weight =
            entry.head.kind == SIM_SYSTEM_CALL ? segments_weight(segments, offset, benchmark) : 0;

        if (!weight)
            continue;

        struct system_call_count *sum =
            MAP_GET(arena, &sums, entry.head.id, struct system_call_count);
        if (!sum)
            break;
        if (!sum->name)
            sum->name = name_of(arena, entry.head.id);
        sum->calls =
            (int64_t)((uint64_t)sum->calls + (uint64_t)weight * entry.counts[SIM_SYSCALLS]);
        sum->cycles =
            (int64_t)((uint64_t)sum->cycles + (uint64_t)weight * entry.counts[SIM_CYCLES_KERNEL]);
    }
    if (arena->failed)
        return calls;
    VEC_FOR (each, &sums.entries)
        VEC_ADD(arena, &calls, *(struct system_call_count *)(*each)->value);
    if (calls.count)
        qsort(calls.items, calls.count, sizeof(*calls.items), by_name);
    return calls;
}
