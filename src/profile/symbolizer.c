#include "profile/symbolizer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct function_totals {
    struct function function;
    size_t index;      /* in the profile */
    size_t last_stack; /* from 1: recursion counts once towards the total */
    struct map lines;
};

struct symbolizer {
    struct arena *arena;
    struct profile *profile;
    struct map by_frame;    /* of struct gathered * */
    struct map by_function; /* of struct gathered */
    struct map stacks;      /* from struct gathered *s, the outermost first, to a weight */
};

static const char *name_of(struct arena *arena, const struct binary *binary, struct symbol symbol)
{
    if (!symbol.name)
        return arena_printf(arena, "%s+0x%" PRIx64, basename(binary->name), symbol.start);
    if (binary->kind != BINARY_FILE)
        return arena_keep(arena, symbol.name);
    return demangle(arena, arena_copy(arena, symbol.name, strcspn(symbol.name, "@")));
}

static struct function_totals *function_at(struct symbolizer *n, struct frame frame)
{
    struct function_totals **known =
        MAP_GET(n->arena, &n->by_frame, frame, struct function_totals *);

    if (!known || *known)
        return known ? *known : NULL;

    struct symbol symbol = frame_function(n->arena, frame);
    const char *name = name_of(n->arena, frame.binary, symbol);
    /* By name, because one file may have been mapped under several identities. */
    const char *key = arena_printf(n->arena, "%s\n%s\n%" PRIx64, frame.binary->name, name,
                                   frame.binary->kind == BINARY_JIT ? 0 : symbol.start);

    *known = map_value(map_entry(n->arena, &n->by_function, key, strlen(key), sizeof(**known)));
    if (*known) {
        (*known)->function.name = name;
        (*known)->function.file = frame.binary->name;
    }
    if (frame.binary->trouble && !symbol.name)
        strings_intern(n->arena, &n->profile->run.warnings,
                       arena_printf(n->arena, "%s has no names: %s", frame.binary->name,
                                    frame.binary->trouble));
    return *known;
}

static void add_line(struct symbolizer *n, struct function_totals *function, struct frame frame,
                     uint64_t weight)
{
    int number;
    const char *file = frame_line(n->arena, frame, &number);
    const char *key = file ? arena_printf(n->arena, "%d %s", number, file) : NULL;
    struct source_line *line =
        key ? map_value(map_entry(n->arena, &function->lines, key, strlen(key), sizeof(*line)))
            : NULL;

    if (line)
        *line = (struct source_line){line->file ? line->file : arena_keep(n->arena, file), number,
                                     line->self + weight};
}

static void add_stack(struct symbolizer *n, const struct map_entry *entry, size_t number,
                      bool with_lines)
{
    const struct frame *frames = entry->key;
    size_t depth = entry->key_size / sizeof(*frames);
    uint64_t weight = *(const uint64_t *)entry->value;
    struct function_totals **path = arena_array(n->arena, depth, sizeof(*path));

    for (size_t i = 0; i < depth; i++) {
        struct function_totals *each = path ? function_at(n, frames[i]) : NULL;

        if (!each)
            return;
        each->function.self += i ? 0 : weight;
        each->function.total += each->last_stack == number ? 0 : weight;
        each->last_stack = number;
        path[depth - 1 - i] = each;
    }
    if (with_lines)
        add_line(n, path[depth - 1], frames[0], weight);

    uint64_t *sum =
        map_value(map_entry(n->arena, &n->stacks, path, depth * sizeof(*path), sizeof(*sum)));
    if (sum)
        *sum += weight;
}

static int heavier_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int by_function(const void *a, const void *b)
{
    const struct function *x = (*(struct map_entry *const *)a)->value;
    const struct function *y = (*(struct map_entry *const *)b)->value;

    if (x->self != y->self)
        return heavier_first(x->self, y->self);
    return x->total != y->total ? heavier_first(x->total, y->total) : strcmp(x->name, y->name);
}

static int by_line(const void *a, const void *b)
{
    const struct source_line *x = a;
    const struct source_line *y = b;

    return x->self != y->self ? heavier_first(x->self, y->self) : (int)(x->number - y->number);
}

static void list_functions(struct symbolizer *n)
{
    struct profile *profile = n->profile;
    uint64_t sum = 0;

    if (n->by_function.entries.count)
        qsort(n->by_function.entries.items, n->by_function.entries.count,
              sizeof(struct map_entry *), by_function);
    VEC_FOR (entry, &n->by_function.entries) {
        struct function_totals *each = (*entry)->value;
        struct function *function = &each->function;

        VEC_FOR (line, &each->lines.entries)
            VEC_ADD(n->arena, &function->lines, *(struct source_line *)(*line)->value);
        if (function->lines.count)
            qsort(function->lines.items, function->lines.count, sizeof(struct source_line),
                  by_line);
        each->index = profile->functions.count;
        sum += function->self;
        VEC_ADD(n->arena, &profile->functions, *function);
    }
    profile->event.number = number_of_count(sum);
}

void profile_name(struct profile *profile, struct stacks *stacks, bool with_lines)
{
    struct symbolizer n = {.arena = stacks->spaces.arena, .profile = profile};
    bool has_lines = false;

    for (size_t i = 0; i < stacks->weights.entries.count && !n.arena->failed; i++)
        add_stack(&n, stacks->weights.entries.items[i], i + 1, with_lines);
    if (n.arena->failed)
        return;
    list_functions(&n);
    VEC_FOR (entry, &n.stacks.entries) {
        struct function_totals *const *path = (*entry)->key;
        struct stack stack = {.weight = *(const uint64_t *)(*entry)->value};

        for (size_t i = 0; i < (*entry)->key_size / sizeof(*path); i++)
            VEC_ADD(n.arena, &stack.functions, path[i]->index);
        VEC_ADD(n.arena, &profile->stacks, stack);
    }
    VEC_FOR (function, &profile->functions)
        has_lines |= function->lines.count > 0;
    if (with_lines && !has_lines && profile->functions.count)
        VEC_ADD(n.arena, &profile->run.warnings,
                "no source lines were found; compile with -g, or install debug symbols");
}
