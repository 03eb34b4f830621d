#include "symbols/symbol_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/kernel.h"

static int by_start(const void *a, const void *b)
{
    const struct symbol *x = a;
    const struct symbol *y = b;

    if (x->start != y->start)
        return x->start > y->start ? 1 : -1;
    return (x->rank > y->rank) - (x->rank < y->rank);
}

/* Large tables, such as the kernel's, are often in order already. */
void symbols_sort(symbol_vec *symbols)
{
    size_t sorted = 1;

    while (sorted < symbols->count &&
           by_start(&symbols->items[sorted - 1], &symbols->items[sorted]) <= 0)
        sorted++;
    if (sorted < symbols->count)
        qsort(symbols->items, symbols->count, sizeof(struct symbol), by_start);
}

static size_t count_up_to(const symbol_vec *symbols, uint64_t address)
{
    size_t low = 0;

    for (size_t high = symbols->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (symbols->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t symbols_next_start(const symbol_vec *symbols, uint64_t address)
{
    size_t next = count_up_to(symbols, address);

    return next < symbols->count ? symbols->items[next].start : UINT64_MAX;
}

const struct symbol *symbols_find(const symbol_vec *symbols, uint64_t address)
{
    enum { MAX_OVERLAPPING = 32 };
    const struct symbol *best = NULL;
    size_t low = count_up_to(symbols, address);

    for (size_t i = 1; i <= low && i <= MAX_OVERLAPPING; i++) {
        const struct symbol *symbol = &symbols->items[low - i];

        if (address - symbol->start < symbol->size && (!best || symbol->rank > best->rank))
            best = symbol;
    }
    return best;
}

/*
 * Each line starts with an address, and `parse_rest` returns the name in the rest of it. Closes the
 * descriptor, and returns the number of lines that could not be parsed.
 */
static size_t read_lines(struct arena *arena, symbol_vec *symbols, int fd,
                         char *(*parse_rest)(char *, struct symbol *))
{
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    char *line = NULL;
    size_t capacity = 0;
    size_t bad_lines = 0;

    if (!file) {
        if (fd >= 0)
            close(fd);
        return 0;
    }
    while (getline(&line, &capacity, file) > 0) {
        char *rest;
        struct symbol symbol = {.start = strtoull(line, &rest, 16), .rank = symbols->count};
        char *name = symbol.start ? parse_rest(rest, &symbol) : NULL;

        if (!name) {
            bad_lines += line[strspn(line, TEXT_SPACES)] != '\0' || !*line;
            continue;
        }
        symbol.name = arena_copy(arena, name, strcspn(name, "\r\n"));
        VEC_ADD(arena, symbols, symbol);
    }
    free(line);
    fclose(file);
    return bad_lines;
}

/* Parses " T name\t[module]". Data is kept, with no size, because it ends the code before it. */
static char *parse_kernel_line(char *rest, struct symbol *symbol)
{
    if (strlen(rest) < 4)
        return NULL;
    symbol->size = strchr("tTwW", rest[1]) != NULL;
    rest[strcspn(rest, "\t")] = '\0';
    return rest + 3;
}

symbol_vec symbols_of_kernel(struct arena *arena)
{
    enum { MAX_FUNCTION_SIZE = 1 << 17 };
    symbol_vec symbols = {0};
    uint64_t end = UINT64_MAX;

    read_lines(arena, &symbols, kernel_open("/proc/kallsyms"), parse_kernel_line);
    symbols_sort(&symbols);
    for (size_t i = symbols.count; i-- > 0;) {
        struct symbol *symbol = &symbols.items[i];

        if (i + 1 < symbols.count && symbol[1].start > symbol->start)
            end = symbol[1].start;
        symbol->size *= end - symbol->start < MAX_FUNCTION_SIZE ? end - symbol->start : 0;
    }
    return symbols;
}

/* Parses " size name". */
static char *parse_perf_map_line(char *rest, struct symbol *symbol)
{
    char *name;

    symbol->size = strtoull(rest, &name, 16);
    if (name == rest || !text_is_space(*name))
        return NULL;
    name += strspn(name, TEXT_SPACES);
    return *name ? name : NULL;
}

size_t symbols_add_perf_map(struct arena *arena, symbol_vec *symbols, int fd)
{
    return read_lines(arena, symbols, fd, parse_perf_map_line);
}
