#include "simulate/script_ranges.h"

#include <string.h>
#include <unistd.h>

#include "symbols/demangle.h"
#include "symbols/jit.h"
#include "symbols/script_names.h"

/* A runtime may put one function where another was. */
static bool remove_overlapped(sim_range_vec *ranges, const struct symbol *symbol)
{
    size_t count = ranges->count;

    ranges->count = 0;
    for (size_t i = 0; i < count; i++)
        if (ranges->items[i].end <= symbol->start ||
            ranges->items[i].start >= symbol->start + symbol->size)
            ranges->items[ranges->count++] = ranges->items[i];
    return ranges->count != count;
}

static void insert_in_order(struct arena *arena, sim_range_vec *ranges, struct sim_range range)
{
    size_t at = ranges->count;

    if (!VEC_ADD(arena, ranges, range))
        return;
    for (; at && ranges->items[at - 1].start > range.start; at--)
        ranges->items[at] = ranges->items[at - 1];
    ranges->items[at] = range;
}

static symbol_vec read_new_lines(struct arena *arena, const char *path, off_t *read_to)
{
    int fd = jit_open_map(path);
    off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    symbol_vec symbols = {0};

    /* Node empties a map that an earlier process of the same id has left. */
    if (fd >= 0)
        lseek(fd, size < *read_to ? 0 : *read_to, SEEK_SET);
    *read_to = size;
    symbols_add_perf_map(arena, &symbols, fd);
    return symbols;
}

/* Returns a bit for each of the names that means this function. */
static uint64_t names_matching(const string_vec *names, const char *function)
{
    uint64_t matching = 0;

    for (size_t i = 0; i < names->count; i++)
        matching |= (uint64_t)name_matches_pattern(function, names->items[i]) << i;
    return matching;
}

bool script_ranges_update(struct arena *arena, struct script_ranges *r, const char *path,
                          const string_vec *names, struct arena *meanings_arena,
                          entry_meaning_vec *meanings)
{
    struct arena scratch = {0};
    symbol_vec symbols = read_new_lines(&scratch, path, &r->read_to);
    bool has_changed = false;

    VEC_FOR (symbol, &symbols) {
        struct script_function function = script_function_of(&scratch, symbol->name);
        const char *bare = function.name ? script_name_bare(arena, function.name) : NULL;
        struct entry_meaning meaning = {bare ? names_matching(names, function.name) : 0,
                                        ROLE_FUNCTION};

        has_changed |= remove_overlapped(&r->ranges, symbol) || meaning.names;
        if (bare)
            VEC_ADD(arena, &r->functions, bare);
        if (meaning.names)
            insert_in_order(
                arena, &r->ranges,
                (struct sim_range){.start = symbol->start,
                                   .end = symbol->start + symbol->size,
                                   .entry = symbol->start,
                                   .kind = SIM_RANGE_INSIDE,
                                   .name = range_meaning_index(meanings_arena, meanings, meaning)});
    }
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return has_changed;
}
