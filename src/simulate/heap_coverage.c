#include "simulate/heap_coverage.h"

#include <string.h>

/* Returns the name of a process that had no allocator, or NULL. */
static const char *program_without_malloc(struct arena *arena, struct journal journal)
{
    struct journal_entry entry;
    struct map names = {0};

    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        if (entry.head.kind != SIM_THREAD && entry.head.kind != SIM_NO_ALLOCATOR)
            continue;

        const char **name = MAP_GET(arena, &names, entry.head.pid, const char *);
        if (name && entry.head.kind == SIM_NO_ALLOCATOR)
            return *name ? *name : "a process";
        if (name && *entry.text && (entry.head.id == entry.head.pid || !*name))
            *name = entry.text;
    }
    return NULL;
}

struct heap_coverage heap_coverage_of(struct arena *arena, struct journal journal,
                                      const struct range_server *server)
{
    const char *unseen = program_without_malloc(arena, journal);
    struct heap_coverage coverage = {0};
    bool has_malloc = false;

    VEC_FOR (file, &server->files) {
        has_malloc |= file->has_malloc;
        if (file->is_go)
            coverage.approximation = arena_printf(
                arena, "%s is written in Go, whose own heap is not counted", basename(file->path));
    }
    if (!unseen)
        return coverage;

    const char *cause = arena_printf(arena, "%s has no function named malloc", unseen);
    if (has_malloc)
        coverage.approximation = arena_printf(arena, "%s, so its heap is not counted", cause);
    else
        coverage.reason =
            reason_of(cause, "do not strip a static program; for one that manages its "
                             "own memory, as Go does, count sim-peak-memory");
    return coverage;
}
