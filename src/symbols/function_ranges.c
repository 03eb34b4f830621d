#include "symbols/function_ranges.h"

#include <string.h>

#include "symbols/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/names.h"

struct search {
    struct binary *binary;
    const char *pattern;
    struct suggestions *near;
    struct map verdicts; /* From the pointer to an inlined function's name, to its verdict. */
    function_range_vec ranges;
};

enum verdict { VERDICT_UNKNOWN, VERDICT_MATCHES, VERDICT_DIFFERS };

static bool matches(struct search *s, struct arena *scratch, const char *name)
{
    if (name_matches_pattern(name, s->pattern))
        return true;
    if (!s->near)
        return false;

    /* Only a name that is kept as a suggestion needs to last. */
    const char *bare = name_without_parameters(scratch, name);
    suggest_consider(s->near, bare);
    for (size_t i = 0; i < s->near->count; i++)
        if (s->near->best[i] == bare)
            s->near->best[i] = arena_keep(s->binary->arena, bare);
    return false;
}

static bool is_code(const struct binary *b, uint64_t address)
{
    VEC_FOR (segment, &b->segments)
        if (segment->p_flags & PF_X && address - segment->p_vaddr < segment->p_filesz)
            return true;
    return false;
}

static void add_range(struct search *s, struct function_range range)
{
    uint64_t size = range.end - range.start;

    if (!binary_offset_of(s->binary, range.start, &range.start))
        return;
    range.end = range.start + size;

    /* A function may have several names that match, as C++ constructors do. */
    const struct function_range *last =
        s->ranges.count ? &s->ranges.items[s->ranges.count - 1] : NULL;
    if (!last || last->start != range.start || last->is_inlined || range.is_inlined)
        VEC_ADD(s->binary->arena, &s->ranges, range);
}

static void consider_symbol(struct search *s, const struct symbol *symbol)
{
    struct arena scratch = {0};
    const char *name = demangle(&scratch, symbol->name);
    const char *cold = strstr(symbol->name, ".cold");

    if (!strstr(name, "@plt") && matches(s, &scratch, name))
        add_range(s, (struct function_range){symbol->start, symbol->start + symbol->size,
                                             arena_keep(s->binary->arena, name),
                                             .is_entry = !cold || !strchr(".", cold[5])});
    arena_free(&scratch);
}

static void consider_inlined(const struct inlined_range *range, void *context)
{
    struct search *s = context;
    struct arena *tables = &s->binary->tables;
    enum verdict *verdict = MAP_GET(tables, &s->verdicts, range->function, enum verdict);

    if (verdict && *verdict == VERDICT_UNKNOWN)
        *verdict = matches(s, tables, range->function) ? VERDICT_MATCHES : VERDICT_DIFFERS;
    if (verdict && *verdict == VERDICT_MATCHES)
        add_range(s, (struct function_range){range->start, range->end, range->function,
                                             .is_inlined = true, .is_entry = range->is_first});
}

function_range_vec function_ranges_find(struct binary *binary, const char *pattern,
                                        struct suggestions *near)
{
    struct search search = {.binary = binary, .pattern = pattern, .near = near};
    const symbol_vec *symbols = binary_symbols(binary);

    VEC_FOR (symbol, symbols)
        if (is_code(binary, symbol->start))
            consider_symbol(&search, symbol);
    debug_info_visit_inlined(binary, consider_inlined, &search);
    return search.ranges;
}
