#include "simulate/script_lines.h"

#include <unistd.h>

#include "symbols/demangle.h"
#include "symbols/jit.h"
#include "symbols/script_names.h"

/* The simulator looks at each byte of a range, so a damaged line must not give a vast one. */
enum { MAX_CODE_SIZE = 1 << 24 };

static uint64_t names_matching(const string_vec *names, const char *function)
{
    uint64_t matching = 0;

    for (size_t i = 0; i < names->count; i++)
        matching |= (uint64_t)name_matches_pattern(function, names->items[i]) << i;
    return matching;
}

script_line_vec script_lines_read(struct arena *arena, const char *path, uint64_t from,
                                  const string_vec *names)
{
    int fd = jit_open_map(path);
    symbol_vec symbols = {0};
    script_line_vec lines = {0};

    if (fd >= 0)
        lseek(fd, (off_t)from, SEEK_SET);
    symbols_add_perf_map(arena, &symbols, fd);
    VEC_FOR (symbol, &symbols) {
        const char *name = script_function_of(arena, symbol->name).name;
        const char *bare = name ? script_name_bare(arena, name) : NULL;

        if (symbol->size <= MAX_CODE_SIZE)
            VEC_ADD(arena, &lines,
                    (struct script_line){symbol->start, symbol->start + symbol->size, bare,
                                         bare ? names_matching(names, name) : 0});
    }
    return lines;
}
