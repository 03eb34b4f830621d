#include "simulate/script_lines.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/demangle.h"
#include "symbols/jit.h"
#include "symbols/script_names.h"
#include "sys/java_protocol.h"

/* The simulator looks at each byte of a range, so a damaged line must not give a vast one. */
enum { MAX_CODE_SIZE = 1 << 24 };

static uint64_t names_matching(const string_vec *names, const char *function)
{
    uint64_t matching = 0;

    for (size_t i = 0; i < names->count; i++)
        matching |= (uint64_t)name_matches_pattern(function, names->items[i]) << i;
    return matching;
}

static bool read_line_of_agent(const char *text, struct script_line *line)
{
    char *rest;

    if (strncmp(text, JAVA_ENTRY, strlen(JAVA_ENTRY)) == 0 ||
        strncmp(text, JAVA_SLOT, strlen(JAVA_SLOT)) == 0) {
        line->names = strtoull(strchr(text, ' '), &rest, 16);
        line->unset = strtoull(rest, NULL, 16);
    } else if (strncmp(text, JAVA_PROBLEM, strlen(JAVA_PROBLEM)) == 0) {
        line->problem = text + strlen(JAVA_PROBLEM);
    }
    return line->names || line->problem;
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
        struct script_line line = {symbol->start, symbol->start + symbol->size, bare};

        if (!read_line_of_agent(symbol->name, &line) && bare)
            line.names = names_matching(names, name);
        if (symbol->size <= MAX_CODE_SIZE)
            VEC_ADD(arena, &lines, line);
    }
    return lines;
}
