#include "simulate/range_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "symbols/names.h"

typedef VEC(uint64_t) offset_vec;

static int ascending(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a;
    uint64_t y = *(const uint64_t *)b;

    return (x > y) - (x < y);
}

static void sort_unique(offset_vec *offsets)
{
    size_t kept = 0;

    if (offsets->count)
        qsort(offsets->items, offsets->count, sizeof(uint64_t), ascending);
    VEC_FOR (offset, offsets)
        if (!kept || *offset != offsets->items[kept - 1])
            offsets->items[kept++] = *offset;
    offsets->count = kept;
}

static void add_or_extend(struct arena *arena, sim_range_vec *ranges, size_t first,
                          struct sim_range range)
{
    struct sim_range *last = ranges->count > first ? &ranges->items[ranges->count - 1] : NULL;

    if (last && last->end == range.start && range.entry && last->entry == range.entry &&
        last->kind == range.kind && last->name == range.name)
        last->end = range.end;
    else
        VEC_ADD(arena, ranges, range);
}

static void add_border(struct binary *b, offset_vec *borders, uint64_t address)
{
    uint64_t offset;

    if (binary_is_code(b, address) && binary_offset_of(b, address, &offset))
        VEC_ADD(&b->tables, borders, offset);
}

/* Returns each offset at which one function can end and another begin. */
static offset_vec function_borders(struct binary *b, const symbol_vec *stub_sections)
{
    const symbol_vec *lists[] = {binary_symbols(b), stub_sections};
    offset_vec borders = {0};

    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        VEC_FOR (symbol, lists[i]) {
            add_border(b, &borders, symbol->start);
            add_border(b, &borders, symbol->start + symbol->size);
        }
    }
    binary_function_start(b, 0);
    VEC_FOR (start, &b->starts)
        add_border(b, &borders, start->start);
    VEC_FOR (segment, &b->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            VEC_ADD(&b->tables, &borders, segment->p_offset + segment->p_filesz);
    sort_unique(&borders);
    return borders;
}

static symbol_vec find_stub_sections(struct binary *b)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    symbol_vec sections = {0};
    GElf_Shdr header;

    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (binary_section(b, names[i], &header))
            VEC_ADD(&b->tables, &sections,
                    (struct symbol){header.sh_addr, header.sh_size, NULL, 0});
    symbols_sort(&sections);
    return sections;
}

void range_table_add_functions(struct arena *arena, struct binary *b, sim_range_vec *ranges)
{
    symbol_vec stub_sections = find_stub_sections(b);
    offset_vec borders = function_borders(b, &stub_sections);
    size_t first = ranges->count;

    for (size_t i = 0; i + 1 < borders.count; i++) {
        struct sim_range range = {borders.items[i], borders.items[i + 1], 0, SIM_RANGE_FUNCTION, 0};
        struct symbol function = frame_function((struct frame){b, range.start});
        uint64_t address;

        if (!binary_address_of(b, range.start, &address) || !binary_is_code(b, address))
            continue;
        /* This keeps code without a name from being joined to the function before it. */
        range.name = function.name != NULL;
        if (symbols_find(&stub_sections, address))
            range.kind = SIM_RANGE_STUB;
        /* A jump to a function's cold part is no call. */
        if (!function.name || role_of_symbol(function.name) != ROLE_COLD)
            binary_offset_of(b, function.start, &range.entry);
        add_or_extend(arena, ranges, first, range);
    }
}

void range_table_add_hooks(struct arena *arena, struct binary *b, const struct hook *hooks,
                           sim_range_vec *ranges, uint64_t *found)
{
    size_t first = ranges->count;

    VEC_FOR (symbol, binary_symbols(b)) {
        for (const struct hook *hook = hooks; symbol->name && hook->symbol; hook++) {
            uint32_t actions =
                (uint32_t)sim_action_code(hook->at_return) << 16 | sim_action_code(hook->at_entry);
            uint64_t entry;

            if (!text_matches_wildcards(symbol->name, hook->symbol) ||
                role_of_symbol(symbol->name) == ROLE_COLD || !binary_is_code(b, symbol->start) ||
                !binary_offset_of(b, symbol->start, &entry) ||
                (ranges->count > first && ranges->items[ranges->count - 1].start >= entry))
                continue;
            *found |= UINT64_C(1) << (hook - hooks);
            VEC_ADD(arena, ranges,
                    (struct sim_range){entry, entry + 1, entry, SIM_RANGE_HOOK, actions});
        }
    }
}

/* A range that one of the names means. */
struct match {
    struct function_range range;
    uint64_t names;
};
typedef VEC(struct match) match_vec;

static int by_start(const void *a, const void *b)
{
    return ascending(&((const struct match *)a)->range.start,
                     &((const struct match *)b)->range.start);
}

uint32_t range_meaning_index(struct arena *arena, entry_meaning_vec *meanings,
                             struct entry_meaning meaning)
{
    VEC_FOR (known, meanings)
        if (known->names == meaning.names && known->role == meaning.role &&
            strcmp(known->twin ? known->twin : "", meaning.twin ? meaning.twin : "") == 0)
            return (uint32_t)(known - meanings->items);
    return VEC_ADD(arena, meanings, meaning) ? (uint32_t)meanings->count - 1 : 0;
}

static bool is_inlined(const struct match *match)
{
    return match->range.role >= ROLE_INLINED;
}

/*
 * Describes the piece of code at `start`, which all of `around` cover. One that is entered there
 * goes first, and then a function before an inlined copy. A copy that lies in a function of the
 * same name, as recursion is unrolled, is no call.
 */
static struct sim_range describe_piece(struct arena *arena, entry_meaning_vec *meanings,
                                       const match_vec *around, uint64_t start)
{
    const struct match *best = around->items;
    uint64_t function_names = 0;
    uint64_t names = 0;
    int best_rank = -1;

    VEC_FOR (match, around)
        function_names |= is_inlined(match) ? 0 : match->names;
    VEC_FOR (match, around) {
        int rank = ROLES * (1 + (match->range.entry == start)) - (int)match->range.role;

        if (is_inlined(match) && match->names & function_names)
            continue;
        if (rank > best_rank) {
            best_rank = rank;
            best = match;
        }
    }
    VEC_FOR (match, around)
        names |= match->range.entry == best->range.entry ? match->names : 0;
    return (struct sim_range){
        .start = start,
        .entry = best->range.entry,
        .kind = is_inlined(best) ? SIM_RANGE_INLINED : SIM_RANGE_INSIDE,
        .name = range_meaning_index(
            arena, meanings,
            (struct entry_meaning){names, best->range.role, arena_keep(arena, best->range.twin)})};
}

static match_vec find_matches(struct binary *b, const string_vec *names)
{
    match_vec matches = {0};

    for (size_t i = 0; i < names->count; i++) {
        function_range_vec found = function_ranges_find(b, names->items[i], NULL);

        VEC_FOR (range, &found)
            VEC_ADD(&b->tables, &matches, (struct match){*range, UINT64_C(1) << i});
    }
    if (matches.count)
        qsort(matches.items, matches.count, sizeof(struct match), by_start);
    return matches;
}

void range_table_add_inside(struct arena *arena, struct binary *b, const string_vec *names,
                            entry_meaning_vec *meanings, sim_range_vec *ranges)
{
    match_vec matches = find_matches(b, names);
    match_vec around = {0};
    offset_vec borders = {0};
    size_t first = ranges->count;
    size_t next = 0;

    VEC_FOR (match, &matches) {
        const struct function_range *range = &match->range;
        const uint64_t offsets[] = {range->start, range->end, range->entry, range->entry + 1};

        for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
            VEC_ADD(&b->tables, &borders, offsets[i]);
    }
    sort_unique(&borders);
    for (size_t i = 0; i + 1 < borders.count; i++) {
        uint64_t start = borders.items[i];
        size_t kept = 0;

        while (next < matches.count && matches.items[next].range.start <= start)
            VEC_ADD(&b->tables, &around, matches.items[next++]);
        VEC_FOR (match, &around)
            if (match->range.end > start)
                around.items[kept++] = *match;
        around.count = kept;
        if (!kept)
            continue;

        struct sim_range range = describe_piece(arena, meanings, &around, start);
        range.end = borders.items[i + 1];
        add_or_extend(arena, ranges, first, range);
    }
}
