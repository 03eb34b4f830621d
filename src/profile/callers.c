#include "profile/callers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/suggest.h"
#include "result/profile_stacks.h"
#include "symbols/demangle.h"

/* Where paths are folded, each function that a pattern names has a section, up to this many. */
enum { MAX_SUBJECTS = 16 };

enum side { CALLERS, CALLEES, SIDES };

/*
 * What a frame has to do with the subject, on one side. The stacks give `weight`, which is too low
 * if some are folded. The call sites give amounts that are never too high, and that are exact but
 * for inlined code under recursion. So the greatest holds.
 */
struct relation {
    uint64_t weight;
    size_t last_stack; /* Recursion counts once for each stack. */
    uint64_t outermost, calls;
    profile_row_vec sites;
};

struct neighbour {
    bool is_subject;
    struct relation sides[SIDES];
};

struct question {
    struct arena *arena;
    const struct profile *profile;
    struct named_stacks named;
    struct neighbour *neighbours;
    struct profile_row subject;
    struct relation whole; /* Of the subject itself. */
    struct map parts;      /* From a relation and a function that holds its code, to an amount. */
};

int profile_lacks_function(struct arena *arena, const struct profile *profile, const char *pattern,
                           struct error *error)
{
    struct suggestions near = {.typed = pattern};
    int rc = ERROR(error, ENOENT, "no function in the profile is named '%s'", pattern);

    VEC_FOR (function, &profile->functions)
        suggest_consider(&near, name_without_parameters(arena, function->name));
    VEC_FOR (name, &profile->inlined_functions)
        suggest_consider(&near, name_without_parameters(arena, *name));
    if (!suggest_hint(&near, error))
        error_hint(error, "--top 0 lists them all, and * in a name is wild");
    return rc;
}

/* Returns the relation that a call from one frame to the next adds to, or NULL. */
static struct relation *relation_of(const struct question *q, const uint32_t *frames)
{
    struct neighbour *caller = &q->neighbours[frames[0]];
    struct neighbour *callee = &q->neighbours[frames[1]];

    if (caller->is_subject == callee->is_subject)
        return NULL;
    return callee->is_subject ? &caller->sides[CALLERS] : &callee->sides[CALLEES];
}

static void add_once(struct relation *relation, const struct named_stack *stack, size_t number)
{
    if (relation && relation->last_stack != number) {
        relation->weight += stack->weight;
        relation->last_stack = number;
    }
}

static void add_stack(struct question *q, const struct named_stack *stack, size_t number)
{
    for (size_t i = 0; i < stack->depth; i++) {
        if (q->neighbours[stack->frames[i]].is_subject)
            add_once(&q->whole, stack, number);
        if (i)
            add_once(relation_of(q, &stack->frames[i - 1]), stack, number);
    }
    if (q->neighbours[stack->frames[stack->depth - 1]].is_subject)
        q->subject.self += stack->weight;
}

/* Copies of inlined code in two functions can be on one stack, so each function is summed apart. */
static void add_part(struct question *q, struct relation *relation, uint32_t function,
                     uint64_t amount)
{
    const uint64_t key[] = {(uintptr_t)relation, function};
    uint64_t *sum = relation ? MAP_GET(q->arena, &q->parts, key, uint64_t) : NULL;

    if (!sum)
        return;
    *sum += amount;
    relation->weight = MAX(relation->weight, *sum);
}

/* `frames` are a function and the code that is inlined in it, and ran for `amount`. */
static void add_inlined(struct question *q, const uint32_t *frames, size_t count, uint64_t amount)
{
    bool has_subject = false;

    for (size_t i = 1; i < count; i++) {
        has_subject |= q->neighbours[frames[i]].is_subject;
        add_part(q, relation_of(q, &frames[i - 1]), frames[0], amount);
    }
    if (has_subject)
        add_part(q, &q->whole, frames[0], amount);
}

static void add_own_inlined(struct question *q, const struct named_stack *stack)
{
    size_t first = stack->depth - 1;

    while (first && q->named.frames.items[stack->frames[first]].kind == FRAME_INLINED)
        first--;
    add_inlined(q, stack->frames + first, stack->depth - first, stack->weight);
}

static void add_site_row(struct question *q, struct relation *relation,
                         const struct call_site *site, size_t place_count)
{
    const struct place *place =
        &q->profile->locations.items[site->location].places[place_count - 1];
    const char *file = place->source == NO_INDEX ? NULL : q->profile->sources.items[place->source];
    struct profile_row *row = relation->sites.items;
    const struct profile_row *end = row + relation->sites.count;

    relation->calls += site->calls;
    while (row < end && (row->file != file || row->line != place->line))
        row++;
    if (row == end)
        row = VEC_ADD(q->arena, &relation->sites,
                      (struct profile_row){
                          ROW_CALL, q->profile->functions.items[site->function].name, file,
                          .has_total = true, .line = place->line, .has_calls = true})
                  ? &relation->sites.items[relation->sites.count - 1]
                  : NULL;
    if (!row)
        return;
    row->total += site->outermost_from_caller;
    row->calls += site->calls;
}

/* `chain` has the caller, the code inlined in it around the call, and the callee. */
static void add_site(struct question *q, const struct call_site *site,
                     const struct named_stack *chain)
{
    struct neighbour *callee = &q->neighbours[site->function];

    if (callee->is_subject) {
        q->subject.calls += site->calls;
        q->subject.has_calls = true;
        q->whole.outermost += site->outermost;
    }
    if (chain->depth < 2)
        return;
    add_inlined(q, chain->frames, chain->depth - 1, site->innermost);

    const uint32_t *last = &chain->frames[chain->depth - 2];
    struct relation *relation = relation_of(q, last);
    if (relation) {
        relation->outermost += site->outermost;
        add_part(q, relation, chain->frames[0], site->outermost_from_caller);
        add_site_row(q, relation, site, chain->depth - 1);
    } else if (callee->is_subject) {
        add_site_row(q, &q->neighbours[*last].sides[CALLERS], site, chain->depth - 1);
    }
}

static void add_neighbour(struct question *q, const struct profile_row *row, enum side side,
                          profile_row_vec *rows)
{
    profile_row_vec *sites = &q->neighbours[row->address].sides[side].sites;
    struct profile_row copy = *row;

    copy.address = 0;
    VEC_ADD(q->arena, rows, copy);
    profile_rows_sort(sites->items, sites->count, ORDER_TOTAL);
    VEC_FOR (site, sites) {
        /* What a function's calls of itself cost is part of what its other callers' do. */
        site->has_total = row->has_total;
        if (site->file)
            VEC_ADD(q->arena, rows, *site);
    }
}

static void add_neighbours(struct question *q, enum side side, profile_row_vec *rows)
{
    profile_row_vec found = {0};

    for (size_t i = 0; i < q->named.frames.count; i++) {
        const struct named_frame *frame = &q->named.frames.items[i];
        const struct relation *relation = &q->neighbours[i].sides[side];
        uint64_t weight = MAX(relation->weight, relation->outermost);

        /* The address stands for the frame until the rows are sorted. */
        if ((weight || relation->calls) && !(q->profile->call_sites.count && frame_is_fold(frame)))
            VEC_ADD(q->arena, &found,
                    (struct profile_row){
                        side == CALLERS ? ROW_CALLER : ROW_CALLEE, frame->name, frame->file,
                        .total = weight, .has_total = !q->neighbours[i].is_subject, .address = i,
                        .is_inlined = frame->kind == FRAME_INLINED, .calls = relation->calls,
                        .has_calls = relation->sites.count > 0});
    }
    profile_rows_sort(found.items, found.count, ORDER_TOTAL);
    VEC_FOR (row, &found)
        add_neighbour(q, row, side, rows);
}

static void answer(struct question q, const uint32_t *subjects, size_t count, const char *pattern,
                   profile_row_vec *rows)
{
    const call_site_vec *sites = &q.profile->call_sites;

    q.neighbours = arena_array(q.arena, q.named.frames.count, sizeof(*q.neighbours));
    q.subject = (struct profile_row){ROW_SUBJECT, .has_self = true, .has_total = true};
    if (!q.neighbours)
        return;
    for (size_t i = 0; i < count; i++) {
        const struct named_frame *frame = &q.named.frames.items[subjects[i]];

        q.neighbours[subjects[i]].is_subject = true;
        q.subject.name = i && strcmp(q.subject.name, frame->name) != 0 ? pattern : frame->name;
        q.subject.file = i && strcmp(q.subject.file, frame->file) != 0 ? "" : frame->file;
    }
    for (size_t i = 0; i < q.named.stacks.count; i++)
        add_stack(&q, &q.named.stacks.items[i], i + 1);
    for (size_t i = 0; sites->count && i < q.named.stacks.count; i++)
        add_own_inlined(&q, &q.named.stacks.items[i]);
    for (size_t i = 0; i < q.named.calls.count; i++) {
        struct call_site site = sites->items[i];

        /* Several subjects can be on one stack, so only the stacks tell what they cost together. */
        if (count > 1)
            site = (struct call_site){site.thread, site.location, site.function, site.calls};
        add_site(&q, &site, &q.named.calls.items[i]);
    }
    q.subject.total = MAX(q.whole.weight, q.whole.outermost);
    VEC_ADD(q.arena, rows, q.subject);
    add_neighbours(&q, CALLERS, rows);
    add_neighbours(&q, CALLEES, rows);
}

int profile_callers(struct arena *arena, const struct profile *profile,
                    const struct profile_view *view, const char *pattern, profile_row_vec *rows,
                    struct error *error)
{
    struct question q = {
        arena, profile,
        profile_named_stacks(arena, profile,
                             (struct stack_naming){!view->hides_inlined, .marks_truncated = true,
                                                   .has_calls = true})};
    VEC(uint32_t) subjects = {0};
    bool is_folded = false;

    for (uint32_t i = 0; i < q.named.frames.count; i++) {
        const struct named_frame *frame = &q.named.frames.items[i];

        is_folded |= frame_is_fold(frame) && profile->call_sites.count;
        if (frame->kind != FRAME_ROOT && name_matches_pattern(frame->name, pattern))
            VEC_ADD(arena, &subjects, i);
    }
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (!subjects.count)
        return profile_lacks_function(arena, profile, pattern, error);
    if (is_folded && subjects.count > MAX_SUBJECTS)
        return ERROR(error, E2BIG,
                     "'%s' names %zu functions, and as this profile's paths are folded, each has "
                     "to be shown apart; name at most %d",
                     pattern, subjects.count, MAX_SUBJECTS);
    for (size_t i = 0; i < (is_folded ? subjects.count : 1); i++)
        answer(q, subjects.items + i, is_folded ? 1 : subjects.count, pattern, rows);
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}
