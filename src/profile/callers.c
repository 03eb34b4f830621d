#include "profile/callers.h"

#include <string.h>

#include "base/suggest.h"
#include "result/profile_stacks.h"
#include "symbols/demangle.h"

/* A frame's part in the stacks that pass through the subject. */
struct neighbour {
    bool is_subject;
    uint64_t as_caller, as_callee;
    size_t last_as_caller, last_as_callee; /* Recursion counts once for each stack. */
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

static void add_stack(const struct named_stack *stack, size_t number, struct neighbour *neighbours,
                      struct profile_row *subject)
{
    bool has_subject = neighbours[stack->frames[0]].is_subject;

    for (size_t i = 1; i < stack->depth; i++) {
        struct neighbour *caller = &neighbours[stack->frames[i - 1]];
        struct neighbour *callee = &neighbours[stack->frames[i]];

        has_subject |= callee->is_subject;
        if (callee->is_subject && !caller->is_subject && caller->last_as_caller != number) {
            caller->as_caller += stack->weight;
            caller->last_as_caller = number;
        }
        if (caller->is_subject && !callee->is_subject && callee->last_as_callee != number) {
            callee->as_callee += stack->weight;
            callee->last_as_callee = number;
        }
    }
    subject->total += has_subject ? stack->weight : 0;
    subject->self += neighbours[stack->frames[stack->depth - 1]].is_subject ? stack->weight : 0;
}

static void add_neighbours(struct arena *arena, const struct named_stacks *named,
                           const struct neighbour *neighbours, enum row_kind kind,
                           profile_row_vec *rows)
{
    size_t first = rows->count;

    for (size_t i = 0; i < named->frames.count; i++) {
        const struct named_frame *frame = &named->frames.items[i];
        uint64_t weight = kind == ROW_CALLER ? neighbours[i].as_caller : neighbours[i].as_callee;

        if (weight)
            VEC_ADD(arena, rows,
                    (struct profile_row){kind, frame->name, frame->file, .total = weight,
                                         .has_total = true,
                                         .is_inlined = frame->kind == FRAME_INLINED});
    }
    profile_rows_sort(rows->items + first, rows->count - first, ORDER_TOTAL);
}

int profile_callers(struct arena *arena, const struct profile *profile,
                    const struct profile_view *view, const char *pattern, profile_row_vec *rows,
                    struct error *error)
{
    struct named_stacks named = profile_named_stacks(
        arena, profile, (struct stack_naming){!view->hides_inlined, .marks_truncated = true});
    struct neighbour *neighbours = arena_array(arena, named.frames.count, sizeof(*neighbours));
    struct profile_row subject = {ROW_SUBJECT, .has_self = true, .has_total = true};

    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    for (size_t i = 0; i < named.frames.count; i++) {
        const struct named_frame *frame = &named.frames.items[i];

        if (frame->kind == FRAME_ROOT || !name_matches_pattern(frame->name, pattern))
            continue;
        neighbours[i].is_subject = true;
        subject.name =
            subject.name && strcmp(subject.name, frame->name) != 0 ? pattern : frame->name;
        subject.file = subject.file && strcmp(subject.file, frame->file) != 0 ? "" : frame->file;
    }
    if (!subject.name)
        return profile_lacks_function(arena, profile, pattern, error);
    for (size_t i = 0; i < named.stacks.count; i++)
        add_stack(&named.stacks.items[i], i + 1, neighbours, &subject);
    if (!VEC_ADD(arena, rows, subject))
        return ERROR_NO_MEMORY(error);
    add_neighbours(arena, &named, neighbours, ROW_CALLER, rows);
    add_neighbours(arena, &named, neighbours, ROW_CALLEE, rows);
    return 0;
}
