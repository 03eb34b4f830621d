#include "symbols/symbol_table.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

void symbols_sort(symbol_vec *symbols)
{
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof(struct symbol), by_start);
}

const struct symbol *symbols_find(const symbol_vec *symbols, uint64_t address)
{
    enum { MAX_OVERLAPPING = 32 };
    const struct symbol *best = NULL;
    size_t low = 0;

    for (size_t high = symbols->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (symbols->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = 1; i <= low && i <= MAX_OVERLAPPING; i++) {
        const struct symbol *symbol = &symbols->items[low - i];

        if (address - symbol->start < symbol->size && (!best || symbol->rank > best->rank))
            best = symbol;
    }
    return best;
}

/* Takes over the descriptor. Each line starts with an address; `read_rest` makes sense of the rest.
 */
static symbol_vec read_lines(struct arena *arena, int fd,
                             char *(*read_rest)(char *, struct symbol *))
{
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    symbol_vec symbols = {0};
    char *line = NULL;
    size_t room = 0;

    if (!file) {
        if (fd >= 0)
            close(fd);
        return symbols;
    }
    while (getline(&line, &room, file) > 0) {
        char *rest;
        struct symbol symbol = {.start = strtoull(line, &rest, 16), .rank = symbols.count};
        char *name = symbol.start ? read_rest(rest, &symbol) : NULL;

        if (!name)
            continue;
        symbol.name = arena_copy(arena, name, strcspn(name, "\r\n"));
        VEC_ADD(arena, &symbols, symbol);
    }
    free(line);
    fclose(file);
    symbols_sort(&symbols);
    return symbols;
}

/* " T name\t[module]". Data is kept, with no size, because it ends the code before it. */
static char *read_kernel_line(char *rest, struct symbol *symbol)
{
    if (strlen(rest) < 4)
        return NULL;
    symbol->size = strchr("tTwW", rest[1]) != NULL;
    rest[strcspn(rest, "\t")] = '\0';
    return rest + 3;
}

symbol_vec symbols_of_kernel(struct arena *arena)
{
    enum { LARGEST_FUNCTION = 1 << 17 };
    symbol_vec symbols = read_lines(arena, kernel_open("/proc/kallsyms"), read_kernel_line);
    uint64_t end = UINT64_MAX;

    for (size_t i = symbols.count; i-- > 0;) {
        struct symbol *symbol = &symbols.items[i];

        if (i + 1 < symbols.count && symbol[1].start > symbol->start)
            end = symbol[1].start;
        symbol->size *= end - symbol->start < LARGEST_FUNCTION ? end - symbol->start : 0;
    }
    return symbols;
}

/* " size name" */
static char *read_jit_line(char *rest, struct symbol *symbol)
{
    symbol->size = strtoull(rest, &rest, 16);
    rest += strspn(rest, TEXT_SPACES);
    return *rest ? rest : NULL;
}

symbol_vec symbols_of_jit(struct arena *arena, const char *path, time_t since)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

    /* Anyone can make a file in /tmp. Root may be looking at any user's process. */
    if (fd >= 0 && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_mtime < since ||
                    (geteuid() && status.st_uid && status.st_uid != geteuid()))) {
        close(fd);
        fd = -1;
    }
    return read_lines(arena, fd, read_jit_line);
}
