#include "simulate/path_table.h"

#include <string.h>
#include <sys/param.h>

#include "result/profile_stacks.h"
#include "symbols/names.h"

bool frames_share_function(struct frame a, struct frame b)
{
    struct symbol x = frame_function(a);
    struct symbol y = frame_function(b);

    if (a.binary->kind != BINARY_JIT || b.binary->kind != BINARY_JIT)
        return a.binary == b.binary && x.start == y.start;
    return x.name && y.name ? strcmp(x.name, y.name) == 0 : x.name == y.name;
}

struct counted_path *path_table_find(const struct path_table *table, uint32_t id)
{
    struct counted_path **path = map_find(&table->by_id, &id, sizeof(id));

    return path ? *path : NULL;
}

void path_table_add(struct arena *arena, struct path_table *table, struct code_reader *r)
{
    const struct sim_path *counted = &r->entry.path;
    struct counted_path *parent = path_table_find(table, counted->parent);
    struct counted_path **known = MAP_GET(arena, &table->by_id, counted->id, struct counted_path *);
    bool has_jumped = parent && counted->site.flags & SIM_SITE_JUMPS;
    struct counted_path path = {
        parent,
        r->frame,
        code_reader_site(r, parent ? parent->function : r->frame),
        (uint64_t)MAX(counted->cost, 0),
        has_jumped && frames_share_function(r->site, r->frame) ? 0 : counted->calls,
        counted->is_folded != 0,
        r->entry.head.pid};

    if (!known || *known)
        return;
    /* The simulator takes any long jump in generated code for a possible tail call. */
    if (has_jumped && !path.is_folded && frames_share_function(parent->function, r->frame)) {
        parent->weight += path.weight;
        parent->calls += path.calls;
        *known = parent;
        return;
    }
    *known = ARENA_NEW(arena, struct counted_path);
    if (*known && VEC_ADD(arena, &table->paths, *known))
        **known = path;
    else
        *known = NULL;
}

static struct binary *folded_label(struct path_table *table, struct arena *arena)
{
    if (!table->folded && (table->folded = ARENA_NEW(arena, struct binary)))
        *table->folded = (struct binary){.arena = arena, .kind = BINARY_LABEL, .name = FOLDED_NAME};
    return table->folded;
}

size_t path_frames(struct path_table *table, const struct counted_path *path, struct frame *frames,
                   size_t room)
{
    size_t depth = 0;

    frames[depth++] = path->function;
    for (; depth < room && (path->parent || path->is_folded); path = path->parent) {
        if (path->is_folded && folded_label(table, path->function.binary->arena))
            frames[depth++] = (struct frame){table->folded, 0};
        if (!path->parent || depth == room)
            break;
        frames[depth++] = path->is_folded ? frame_without_line(path->parent->function) : path->site;
    }
    return depth;
}
