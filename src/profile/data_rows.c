#include "profile/data_rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "result/profile_events.h"
#include "symbols/demangle.h"
#include "symbols/libraries.h"

/* So many callers tell two stacks of an allocation apart, and so many parts of a kind are kept. */
enum { NAMED_CALLERS = 4, MAX_PARTS = 100 };

struct sum {
    struct profile_row row;
    struct map parts; /* From a key to a struct sum. */
    uint64_t bytes_of_line;
    int64_t line_in_data;
};

/* The rows that a piece adds to. Each has a NULL name if there is none. */
struct named_piece {
    struct profile_row whole, callers;
};

struct summing {
    struct arena *arena;
    struct arena scratch;
    const struct profile *profile;
    struct map pieces; /* From a piece's address to a struct named_piece. */
};

/* A function or an inlined function, and the line that it is at. */
struct named_place {
    const char *function, *binary, *source;
    uint32_t line;
};

static struct named_place place_at(const struct profile *profile, uint32_t position, size_t depth)
{
    const struct location *location = &profile->locations.items[position];
    const struct function *function = &profile->functions.items[location->function];
    const struct place *place = &location->places[depth];

    return (struct named_place){
        depth ? profile->inlined_functions.items[place->inlined] : function->name, function->file,
        place->source == NO_INDEX ? NULL : profile->sources.items[place->source], place->line};
}

static const char *short_name(struct arena *arena, struct named_place place)
{
    return name_abbreviated(arena, name_without_parameters(arena, place.function));
}

/* Returns the location's innermost place that is no library's. Its function is NULL if none is. */
static struct named_place own_place(struct summing *s, uint32_t location)
{
    for (size_t i = s->profile->locations.items[location].place_count; i-- > 0;) {
        struct named_place place = place_at(s->profile, location, i);

        if (!is_library_file(place.binary) &&
            !is_library_function(short_name(&s->scratch, place)) &&
            !(place.source && is_library_source(place.source)))
            return place;
    }
    return (struct named_place){0};
}

static struct named_place best_place(struct summing *s, uint32_t location)
{
    struct named_place own = own_place(s, location);

    return own.function ? own : place_at(s->profile, location, 0);
}

static const char *place_text(struct arena *arena, struct named_place place)
{
    if (!place.source)
        return short_name(arena, place);
    return arena_printf(arena, "%s (%s:%" PRIu32 ")", short_name(arena, place),
                        basename(place.source), place.line);
}

static struct profile_row row_at(struct summing *s, enum row_kind kind, const char *lead,
                                 struct named_place place)
{
    return (struct profile_row){kind,
                                arena_join(s->arena, lead, " ", place_text(&s->scratch, place)),
                                place.source ? place.source : place.binary, .line = place.line};
}

/* A container's own code allocates for all its users, so the program's innermost code names it. */
static struct named_piece name_by_stack(struct summing *s, const struct data_piece *piece)
{
    const char *callers = NULL;
    size_t own = 0;

    while (own < piece->depth && !own_place(s, piece->stack[own]).function)
        own++;
    own = own < piece->depth ? own : 0;

    struct named_place place = best_place(s, piece->stack[own]);
    struct named_piece named = {
        row_at(s, ROW_DATA, piece->kind == SIM_DATA_HEAP ? "heap from" : "mapping from", place)};
    for (size_t i = own + 1, left = NAMED_CALLERS; i < piece->depth && left; i++) {
        place = own_place(s, piece->stack[i]);
        if (place.function)
            callers = arena_join(&s->scratch, callers, " < ", place_text(&s->scratch, place));
        left -= place.function != NULL;
    }
    if (callers)
        named.callers = (struct profile_row){ROW_STACK, arena_printf(s->arena, "from %s", callers)};
    return named;
}

static const struct named_piece *name_piece(struct summing *s, const struct data_piece *piece)
{
    static const char *const labels[SIM_DATA_KINDS] = {[SIM_DATA_UNKNOWN] = "[other memory]",
                                                       [SIM_DATA_HEAP] = "[heap]",
                                                       [SIM_DATA_MAPPING] = "[mapping]",
                                                       [SIM_DATA_STACK] = "[stack]",
                                                       [SIM_DATA_ALLOCATOR] =
                                                           "[free blocks and the allocator's own]",
                                                       [SIM_DATA_CODE] = "[code]"};
    const uintptr_t key = (uintptr_t)piece;
    struct named_piece *named = MAP_GET(&s->scratch, &s->pieces, key, struct named_piece);

    if (named && !named->whole.name && piece->depth)
        *named = name_by_stack(s, piece);
    else if (named && !named->whole.name)
        named->whole = (struct profile_row){
            ROW_DATA, piece->name ? piece->name : labels[piece->kind], piece->file};
    return named;
}

static struct sum *add_to(struct summing *s, struct map *sums, struct profile_row row,
                          uint64_t amount)
{
    struct arena scratch = {0};
    const char *key =
        arena_printf(&scratch, "%d %s\n%s", row.kind, row.name, row.file ? row.file : "");
    struct sum *sum = map_value(map_entry(&s->scratch, sums, key, strlen(key), sizeof(*sum)));

    s->scratch.failed |= scratch.failed;
    arena_free(&scratch);
    if (sum && !sum->row.name)
        sum->row = row;
    if (sum) {
        sum->row.self += amount;
        sum->row.has_self = true;
    }
    return sum;
}

static void add_touch(struct summing *s, struct map *sums, const struct data_touch *touch)
{
    const struct named_piece *named = name_piece(s, touch->piece);
    struct sum *whole = named ? add_to(s, sums, named->whole, touch->amount) : NULL;

    if (!whole)
        return;
    add_to(s, &whole->parts, row_at(s, ROW_ACCESS, "in", best_place(s, touch->location)),
           touch->amount);
    if (named->callers.name)
        add_to(s, &whole->parts, named->callers, touch->amount);
    if (!touch->line)
        return;

    const char *name = arena_printf(&s->scratch, "cache line %#" PRIx64, touch->line);
    struct sum *line =
        add_to(s, &whole->parts, (struct profile_row){ROW_CACHE_LINE, name}, touch->amount);
    /* Only the offsets within a variable or a block mean something to a programmer. */
    if (line && (touch->piece->name || touch->piece->depth)) {
        line->line_in_data = touch->line_in_data;
        line->bytes_of_line |= touch->bytes_of_line;
    }
}

static const char *with_offsets(struct arena *arena, const struct sum *line)
{
    const char *offsets = NULL;

    for (uint64_t rest = line->bytes_of_line; rest; rest &= rest - 1)
        offsets =
            arena_join(arena, offsets, ", ",
                       arena_printf(arena, "%" PRId64, line->line_in_data + __builtin_ctzll(rest)));
    return arena_printf(arena, "%s%s%s", line->row.name, offsets ? ", at offset " : "",
                        offsets ? offsets : "");
}

static int heaviest_first(const void *a, const void *b)
{
    const struct profile_row *x =
        &((const struct sum *)(*(struct map_entry *const *)a)->value)->row;
    const struct profile_row *y =
        &((const struct sum *)(*(struct map_entry *const *)b)->value)->row;

    if (x->kind != y->kind)
        return x->kind > y->kind ? 1 : -1;
    return x->self != y->self ? (x->self < y->self) - (x->self > y->self)
                              : strcmp(x->name, y->name);
}

/* The map is of no further use as one. */
static void append_sorted(struct arena *arena, struct map *sums, profile_row_vec *rows)
{
    size_t rank = 0;

    if (sums->entries.count)
        qsort(sums->entries.items, sums->entries.count, sizeof(*sums->entries.items),
              heaviest_first);
    VEC_FOR (entry, &sums->entries) {
        struct sum *sum = (*entry)->value;

        rank = rows->count && rows->items[rows->count - 1].kind == sum->row.kind ? rank + 1 : 0;
        if (sum->row.kind != ROW_DATA && rank >= MAX_PARTS)
            continue;
        if (sum->row.kind == ROW_CACHE_LINE)
            sum->row.name = with_offsets(arena, sum);
        VEC_ADD(arena, rows, sum->row);
        append_sorted(arena, &sum->parts, rows);
    }
}

void profile_add_data_rows(struct arena *arena, struct profile *profile,
                           const data_touch_vec *touches)
{
    struct summing s = {.arena = arena, .profile = profile};

    for (size_t event = 0; event < profile_event_count(profile); event++) {
        struct map sums = {0};

        VEC_FOR (touch, touches)
            if (touch->event == event)
                add_touch(&s, &sums, touch);
        append_sorted(arena, &sums,
                      event ? &profile->other_events.items[event - 1].data : &profile->data);
    }
    arena->failed |= s.scratch.failed;
    arena_free(&s.scratch);
}
