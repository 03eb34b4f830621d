#include "result/profile_stacks.h"

#include <string.h>
#include <sys/param.h>

#include "base/map.h"

typedef VEC(uint32_t) frame_vec;

struct builder {
    struct arena *arena;
    const struct profile *profile;
    struct stack_naming naming;
    struct named_stacks result;
    struct map inlined_ids, root_ids;     /* Their values are positions in the frames, plus 1. */
    struct map stack_ids;                 /* Its values are positions in the stacks, plus 1. */
    frame_vec shortened, first_positions; /* See shorten_recursion(). */
    frame_vec stack;                      /* The stack that is being put together. */
};

static bool has_several_programs(const struct profile *profile)
{
    VEC_FOR (thread, &profile->threads)
        if (strcmp(thread_program(thread), thread_program(profile->threads.items)) != 0)
            return true;
    return false;
}

struct stack_naming stack_naming_of(const struct profile *profile, const struct profile_view *view,
                                    bool shows_programs)
{
    struct stack_naming naming = {.has_inlined = !view->hides_inlined, .marks_truncated = true};

    if (view->is_per_thread || view->grouping == BY_THREAD)
        naming.root = ROOT_THREAD;
    else if (view->grouping == BY_PROCESS)
        naming.root = ROOT_PROCESS;
    else if (shows_programs && has_several_programs(profile))
        naming.root = ROOT_PROGRAM;
    return naming;
}

static void push_frame(struct builder *b, struct map_entry *entry, struct named_frame frame)
{
    uint32_t *id = map_value(entry);

    if (id && !*id && VEC_ADD(b->arena, &b->result.frames, frame))
        *id = (uint32_t)b->result.frames.count;
    if (id && *id)
        VEC_ADD(b->arena, &b->stack, *id - 1);
}

static void push_root(struct builder *b, const char *name)
{
    struct map_entry *entry =
        map_entry(b->arena, &b->root_ids, name, strlen(name), sizeof(uint32_t));

    if (entry)
        push_frame(b, entry, (struct named_frame){entry->key, "", FRAME_ROOT});
}

static void push_location(struct builder *b, uint32_t index)
{
    const struct profile *profile = b->profile;
    const struct location *location = &profile->locations.items[index];

    VEC_ADD(b->arena, &b->stack, location->function);
    for (size_t i = 1; b->naming.has_inlined && i < location->place_count; i++) {
        const uint32_t key[] = {location->places[i].inlined, location->binary};

        push_frame(b, map_entry(b->arena, &b->inlined_ids, key, sizeof(key), sizeof(uint32_t)),
                   (struct named_frame){profile->inlined_functions.items[key[0]],
                                        profile->functions.items[location->function].file,
                                        FRAME_INLINED});
    }
}

/*
 * The simulator keeps the first round of a recursion apart, as that comes from other call sites. By
 * name it is the same, so a stack goes back to an earlier frame if that has all the same above it.
 */
static void shorten_recursion(struct builder *b)
{
    size_t first_repeat = 0; /* All frames from here on are also further up. */

    b->shortened.count = 0;
    while (b->first_positions.count < b->result.frames.count && !b->arena->failed)
        VEC_ADD(b->arena, &b->first_positions, 0);
    for (size_t i = 0; i < b->stack.count && !b->arena->failed; i++) {
        uint32_t frame = b->stack.items[i];
        uint32_t *first = &b->first_positions.items[frame];
        size_t count = b->shortened.count;

        if (*first >= count || b->shortened.items[*first] != frame) {
            *first = (uint32_t)count;
            first_repeat = count + 1;
        }
        while (count >= first_repeat && b->shortened.items[count - 1] != frame)
            count--;
        if (count >= first_repeat)
            b->shortened.count = count;
        else
            VEC_ADD(b->arena, &b->shortened, frame);
    }
}

static void add_stack(struct builder *b, const struct path_leaf *leaf)
{
    bool shortens = b->profile->call_sites.count && !b->naming.has_calls;
    const frame_vec *frames = shortens ? &b->shortened : &b->stack;

    if (shortens)
        shorten_recursion(b);

    struct map_entry *entry = map_entry(b->arena, &b->stack_ids, frames->items,
                                        frames->count * sizeof(uint32_t), sizeof(size_t));
    size_t *id = map_value(entry);

    if (id && !*id &&
        VEC_ADD(b->arena, &b->result.stacks, (struct named_stack){entry->key, frames->count, 0}))
        *id = b->result.stacks.count;
    if (!id || !*id)
        return;

    struct named_stack *stack = &b->result.stacks.items[*id - 1];
    stack->weight += leaf->weight;
    stack->samples += leaf->samples;
    stack->longest = MAX(stack->longest, leaf->longest);
}

static void add_path(struct builder *b, const struct call_path *path)
{
    const struct profile_thread *thread = &b->profile->threads.items[path->thread];
    struct arena scratch = {0};

    b->stack.count = 0;
    if (b->naming.root == ROOT_PROGRAM)
        push_root(b, thread_program(thread));
    else if (b->naming.root == ROOT_PROCESS)
        push_root(b, thread_process_label(&scratch, thread));
    else if (b->naming.root == ROOT_THREAD)
        push_root(b, thread_label(&scratch, thread));
    b->arena->failed |= scratch.failed;
    arena_free(&scratch);
    if (b->naming.marks_truncated && path->is_truncated)
        push_root(b, "[truncated]");
    for (size_t i = 0; i < path->depth; i++)
        push_location(b, path->callers[i]);

    size_t depth = b->stack.count;
    for (size_t i = 0; i < path->leaf_count; i++) {
        b->stack.count = depth;
        push_location(b, path->leaves[i].location);
        if (path->leaves[i].weight && !b->arena->failed)
            add_stack(b, &path->leaves[i]);
    }
}

static void add_call(struct builder *b, const struct call_site *site)
{
    b->stack.count = 0;
    if (site->location != NO_INDEX)
        push_location(b, site->location);
    VEC_ADD(b->arena, &b->stack, site->function);

    uint32_t *frames = arena_array(b->arena, b->stack.count, sizeof(*frames));
    if (frames && b->stack.count)
        VEC_ADD(
            b->arena, &b->result.calls,
            (struct named_stack){memcpy(frames, b->stack.items, b->stack.count * sizeof(*frames)),
                                 b->stack.count});
}

struct named_stacks profile_named_stacks(struct arena *arena, const struct profile *profile,
                                         struct stack_naming naming)
{
    struct builder b = {.arena = arena, .profile = profile, .naming = naming};

    VEC_FOR (function, &profile->functions)
        VEC_ADD(arena, &b.result.frames,
                (struct named_frame){function->name, function->file, FRAME_FUNCTION});
    VEC_FOR (path, &profile->paths)
        add_path(&b, path);
    for (size_t i = 0; naming.has_calls && i < profile->call_sites.count; i++)
        add_call(&b, &profile->call_sites.items[i]);
    return arena->failed ? (struct named_stacks){0} : b.result;
}
