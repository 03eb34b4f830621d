#include "simulate/allocators.h"

#include <fnmatch.h>
#include <string.h>

#include "symbols/names.h"

/* jemalloc, Rust's build of it, tcmalloc and mimalloc can be built with these before each name. */
static const char *const prefixes[] = {"je_", "_rjem_", "tc_", "mi_", "__libc_"};

static const struct {
    const char *pattern;
    enum sim_allocator kind;
} allocators[] = {
    {"malloc", SIM_MALLOC},
    {"valloc", SIM_MALLOC},
    {"pvalloc", SIM_MALLOC},
    {"calloc", SIM_CALLOC},
    {"realloc", SIM_REALLOC},
    {"reallocarray", SIM_REALLOCARRAY},
    {"memalign", SIM_MEMALIGN},
    {"aligned_alloc", SIM_MEMALIGN},
    {"posix_memalign", SIM_POSIX_MEMALIGN},
    {"free", SIM_FREE},
    {"cfree", SIM_FREE},
    {"free_sized", SIM_FREE},
    {"free_aligned_sized", SIM_FREE},
    /* jemalloc's own, which take flags too. */
    {"mallocx", SIM_MALLOC},
    {"rallocx", SIM_REALLOC},
    {"dallocx", SIM_FREE},
    {"sdallocx", SIM_FREE},
    /* C++'s global new and delete. Those that place an object in given memory end in Pv or S_. */
    {"_Zn?m", SIM_NEW},
    {"_Zn?mRKSt9nothrow_t", SIM_NEW},
    {"_Zn?mSt11align_val_t*", SIM_NEW},
    {"_Zd?Pv", SIM_FREE},
    {"_Zd?Pvm", SIM_FREE},
    {"_Zd?PvRKSt9nothrow_t", SIM_FREE},
    {"_Zd?Pv*St11align_val_t*", SIM_FREE},
};

/* mimalloc's own, which Rust's crate calls. Without their prefix the names are too common. */
static const struct {
    const char *name;
    enum sim_allocator kind;
} of_mimalloc[] = {
    {"mi_zalloc", SIM_MALLOC},           {"mi_malloc_aligned", SIM_MALLOC},
    {"mi_zalloc_aligned", SIM_MALLOC},   {"mi_calloc_aligned", SIM_CALLOC},
    {"mi_realloc_aligned", SIM_REALLOC},
};

static const char *without_prefix(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

/* Returns 0 if the symbol, as it stands in the file, names none. A stub only leads to one. */
static enum sim_allocator allocator_of_symbol(const char *name)
{
    char plain[64];
    const char *rest = without_prefix(name);
    /* A version follows an @. */
    size_t length = strcspn(rest, "@");

    for (size_t i = 0; rest > name && i < ARRAY_SIZE(of_mimalloc); i++)
        if (strcmp(name, of_mimalloc[i].name) == 0)
            return of_mimalloc[i].kind;
    if (length >= sizeof(plain) || strcmp(rest + length, "@plt") == 0)
        return 0;
    *(char *)mempcpy(plain, rest, length) = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(allocators); i++)
        if (*plain == *allocators[i].pattern && fnmatch(allocators[i].pattern, plain, 0) == 0)
            return allocators[i].kind;
    return 0;
}

bool frame_is_in_allocator(struct frame frame)
{
    /* Rust's ways to its allocator, which newer compilers mangle; and the kernel's own. */
    static const char *const others[] = {
        "*__rust_*alloc*", "*__rdl_*alloc*", "*__rg_*alloc*", "mmap",
        "mmap64",          "mremap",         "brk",           "sbrk"};
    const symbol_vec *symbols = binary_symbols(frame.binary);
    struct symbol function = frame_function(frame);

    for (size_t i = 0; function.name && i < ARRAY_SIZE(others); i++)
        if (fnmatch(others[i], function.name, 0) == 0)
            return true;
    /* Any of a function's names may be the one that made it an allocator. */
    const struct symbol *alias = function.name ? symbols_find(symbols, function.start) : NULL;
    while (alias && alias > symbols->items && alias[-1].start == function.start)
        alias--;
    for (; alias && alias < symbols->items + symbols->count && alias->start == function.start;
         alias++)
        if (alias->name && allocator_of_symbol(alias->name))
            return true;
    return false;
}

static bool defines_malloc(struct binary *b)
{
    VEC_FOR (symbol, binary_symbols(b))
        if (symbol->name && allocator_of_symbol(symbol->name) == SIM_MALLOC &&
            binary_is_code(b, symbol->start))
            return true;
    return false;
}

/*
 * Only an allocator's own new and delete can do without malloc and free. A program's own may add a
 * header or be inlined, so they are followed no further than to the C functions that they call.
 */
bool allocators_add_ranges(struct arena *arena, struct binary *b, sim_range_vec *ranges)
{
    bool has_malloc = defines_malloc(b);
    size_t first = ranges->count;

    VEC_FOR (symbol, binary_symbols(b)) {
        enum sim_allocator kind = symbol->name ? allocator_of_symbol(symbol->name) : 0;
        uint64_t entry;

        if (!has_malloc)
            kind = kind == SIM_NEW ? SIM_WRAPPER : 0;
        if (kind && binary_is_code(b, symbol->start) &&
            binary_offset_of(b, symbol->start, &entry) &&
            (ranges->count == first || ranges->items[ranges->count - 1].start < entry))
            VEC_ADD(arena, ranges,
                    (struct sim_range){entry, entry + 1, entry, SIM_RANGE_ALLOCATOR, kind});
    }
    return has_malloc;
}
