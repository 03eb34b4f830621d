#include "symbols/function_ranges.h"

#include <ctype.h>
#include <string.h>

#include "symbols/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/names.h"

struct search {
    struct binary *binary;
    const char *pattern;
    const char *word; /* Every mangled name that can match contains this text. */
    struct suggestions *near;
    struct map
        verdicts; /* From the pointer to an inlined function's name, to whether it matches. */
    function_range_vec ranges;
};

enum verdict { VERDICT_UNKNOWN, VERDICT_MATCHES, VERDICT_DIFFERS };

/*
 * Mangling keeps a name's last identifier as it is, so few symbols need to be demangled. It does
 * not keep operators, nor some classes of std.
 */
static const char *word_in_symbols(const char *pattern)
{
    const char *word = pattern + strlen(pattern);

    if (strpbrk(pattern, "* ") || strstr(pattern, "operator") || strstr(pattern, "std::"))
        return "";
    while (word > pattern && (isalnum((unsigned char)word[-1]) || word[-1] == '_'))
        word--;
    return word;
}

static void suggest(struct search *s, const char *name)
{
    suggest_consider(s->near, name);
    for (size_t i = 0; i < s->near->count; i++)
        if (s->near->best[i] == name)
            s->near->best[i] = arena_keep(s->binary->arena, name);
}

static bool matches(struct search *s, struct arena *scratch, const char *name)
{
    if (name_matches_pattern(name, s->pattern))
        return true;
    if (s->near)
        suggest(s, name_without_parameters(scratch, name));
    return false;
}

bool binary_is_code(const struct binary *b, uint64_t address)
{
    VEC_FOR (segment, &b->segments)
        if (segment->p_flags & PF_X && address - segment->p_vaddr < segment->p_filesz)
            return true;
    return false;
}

enum range_role role_of_symbol(const char *symbol)
{
    const char *cold = strstr(symbol, ".cold");
    const char *part = strstr(symbol, ".part.");

    /* In Go a dot also stands before a function's name, but that begins with no digit. */
    if (cold && (!cold[5] || (cold[5] == '.' && isdigit((unsigned char)cold[6]))))
        return ROLE_COLD;
    return part && isdigit((unsigned char)part[6]) ? ROLE_PART : ROLE_FUNCTION;
}

/* The range is given in the binary's addresses, and is stored as offsets in its file. */
static void add_range(struct search *s, struct function_range range)
{
    uint64_t offset;

    if (!binary_is_code(s->binary, range.start) ||
        !binary_offset_of(s->binary, range.start, &offset))
        return;
    range.end += offset - range.start;
    range.entry = range.role == ROLE_COLD ? 0 : range.entry + offset - range.start;
    range.start = offset;
    VEC_ADD(s->binary->arena, &s->ranges, range);
}

/* Names such as malloc and __libc_malloc, or open and open64, are one function's by design. */
static bool are_aliases(struct arena *scratch, const char *a, const char *b)
{
    a = name_without_parameters(scratch, demangle(scratch, a));
    b = name_without_parameters(scratch, demangle(scratch, b));
    a += strspn(a, "_");
    b += strspn(b, "_");
    return strstr(a, arena_copy(scratch, b, strcspn(b, "@"))) ||
           strstr(b, arena_copy(scratch, a, strcspn(a, "@")));
}

/* Returns the name of a function at the same address that was not asked for, or NULL. */
static const char *twin_of(struct search *s, struct arena *scratch, const struct symbol *symbol)
{
    const symbol_vec *symbols = binary_symbols(s->binary);
    const struct symbol *other = symbol;

    while (other > symbols->items && other[-1].start == symbol->start)
        other--;
    for (; other < symbols->items + symbols->count && other->start == symbol->start; other++) {
        const char *name = demangle(scratch, other->name);

        /* Names that begin with two underscores are a library's own, which has many aliases. */
        if (other->size == symbol->size && strncmp(other->name, "__", 2) != 0 &&
            !name_matches_pattern(name, s->pattern) &&
            !are_aliases(scratch, symbol->name, other->name))
            return arena_keep(s->binary->arena, name);
    }
    return NULL;
}

static void consider_symbol(struct search *s, const struct symbol *symbol)
{
    struct arena scratch = {0};

    if (!strstr(symbol->name, s->word) || strstr(symbol->name, "@plt") ||
        !binary_is_code(s->binary, symbol->start))
        return;
    if (matches(s, &scratch, demangle(&scratch, symbol->name)))
        add_range(s, (struct function_range){symbol->start, symbol->start + symbol->size,
                                             symbol->start, role_of_symbol(symbol->name),
                                             twin_of(s, &scratch, symbol)});
    s->binary->arena->failed |= scratch.failed;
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
        add_range(s, (struct function_range){range->start, range->end, range->start,
                                             range->is_first ? ROLE_INLINED : ROLE_INLINED_REST});
}

/* Unpacking the debug data of the C library takes longer than many a benchmark does. */
static bool has_debug_package(struct binary *b)
{
    static const char folder[] = "/usr/lib/debug/";
    const char *debug_path = NULL;

    if (binary_module(b))
        elfutils_load()->dwfl_module_info(b->module, NULL, NULL, NULL, NULL, NULL, NULL,
                                          &debug_path);
    return debug_path && strncmp(debug_path, folder, strlen(folder)) == 0;
}

function_range_vec function_ranges_find(struct binary *binary, const char *pattern,
                                        struct suggestions *near)
{
    struct search search = {binary, pattern, near ? "" : word_in_symbols(pattern), .near = near};
    const symbol_vec *symbols = binary_symbols(binary);

    VEC_FOR (symbol, symbols)
        consider_symbol(&search, symbol);
    if (search.ranges.count || !has_debug_package(binary))
        debug_info_visit_inlined(binary, consider_inlined, &search);
    return search.ranges;
}
