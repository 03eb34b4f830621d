#include "translator/tools/call_paths.h"

#include "translator/base/journal.h"
#include "translator/base/memory.h"
#include "translator/cache/mappings.h"

/* What folding aims for. A path with HEAVY_SHARE of the whole cost is kept whatever is left. */
enum { FOLDED_PATHS = SIM_MAX_PATHS / 3, HEAVY_SHARE = 256 };

/* Once paths have been folded, a new one is kept whole if it has this share of its tree's cost. */
enum { NEW_SHARE = 512 };

enum { KEY_IS_FUNCTION = 1 << 30, KEY_IS_FOLDED = 1 << 29, TAG_SHIFT = 24 };

/* From a parent's id and an edge to an id of call_paths_identify(). */
static struct table ids;

/* Returns the path's place in the index, or else an empty one. Sets the tag that belongs there. */
static inline uint32_t *place_of(const struct call_paths *paths, uint32_t parent, uint32_t key,
                                 uint32_t *tag)
{
    uint64_t hash = ((uint64_t)key << 24 ^ parent) * UINT64_C(0x9e3779b97f4a7c15);

    *tag = (uint32_t)(hash >> 56) << TAG_SHIFT;
    for (uint64_t at = hash >> 32;; at++) {
        uint32_t *place = &paths->index.items[at & paths->index_mask];
        uint32_t position = *place ^ *tag;

        if (!*place || (position < paths->count && paths->list.items[position].parent == parent &&
                        paths->list.items[position].key == key))
            return place;
    }
}

/* Returns the path that is like `model`, which is added if it is new. There must be room. */
static inline uint32_t intern(struct call_paths *paths, struct call_path model)
{
    uint32_t tag, *place = place_of(paths, model.parent, model.key, &tag);

    if (!*place) {
        model.depth = paths->list.items[model.parent].depth + 1;
        paths->list.items[paths->count] = model;
        *place = paths->count++ ^ tag;
    }
    return *place ^ tag;
}

/* Whatever runs below a thin path becomes a callee of its parent, once for each function. */
static uint32_t intern_folded(struct call_paths *paths, uint32_t thin, uint32_t edge)
{
    const struct call_path *list = paths->list.items;
    uint32_t parent = list[thin].parent, key = KEY_IS_FOLDED | call_edges[edge].callee;
    uint32_t *hint = &paths->hints.items[call_edges[edge].callee];

    if (*hint >= paths->count || list[*hint].parent != parent || list[*hint].key != key)
        *hint = intern(
            paths,
            (struct call_path){
                .parent = parent, .edge = edge, .key = key, .is_folded = true, .is_thin = true});
    return *hint;
}

static void fold_thinner_than(struct call_paths *paths, struct folding *notes, int64_t least)
{
    struct call_path *list = paths->list.items;
    uint32_t count = paths->count;

    for (uint32_t i = 0; i < count; i++)
        notes[i].total = 0;
    for (uint32_t i = count - 1; i; i--) {
        notes[i].total += list[i].cost;
        notes[list[i].parent].total += notes[i].total;
    }
    memset(paths->index.items, 0, (paths->index_mask + 1) * sizeof(uint32_t));
    paths->count = 1;
    for (uint32_t i = 1; i < count; i++) {
        struct call_path old = list[i], model = old;

        model.parent = notes[old.parent].renamed;
        model.cost = 0;
        model.calls = 0;
        model.is_thin = old.is_folded || (old.parent && notes[i].total < least);
        notes[i].renamed = list[model.parent].is_thin ? intern_folded(paths, model.parent, old.edge)
                                                      : intern(paths, model);
        list[notes[i].renamed].cost += old.cost;
        list[notes[i].renamed].calls += old.calls;
    }
}

static void fold(struct call_paths *paths)
{
    ARRAY_RESERVE(&paths->notes, paths->count);

    struct folding *notes = paths->notes.items;
    paths->least_total = MAX(paths->least_total, 1);
    fold_thinner_than(paths, notes, paths->least_total);
    while (paths->count > FOLDED_PATHS && paths->least_total < notes[0].total / HEAVY_SHARE) {
        paths->least_total = MAX(2 * paths->least_total, notes[0].total / SIM_MAX_PATHS / 4);
        fold_thinner_than(paths, notes, paths->least_total);
    }
}

void call_paths_prepare(struct call_paths *paths, const struct call_tree *tree)
{
    ARRAY_RESERVE(&paths->hints, call_mark_count());
    if (paths->count > SIM_MAX_PATHS)
        fold(paths);
    paths->count = MAX(paths->count, 1);
    paths->least_new = paths->least_total ? tree->visits.items[0].total / NEW_SHARE : INT64_MIN;

    size_t most = paths->count + tree->node_count;
    ARRAY_RESERVE(&paths->list, most);
    if (2 * most <= paths->index_mask)
        return;
    while (2 * most > paths->index_mask)
        paths->index_mask = 2 * paths->index_mask + 1;
    ARRAY_FREE(&paths->index);
    ARRAY_RESERVE(&paths->index, paths->index_mask + 1);
    for (uint32_t i = 1, tag; i < paths->count; i++) {
        uint32_t *place =
            place_of(paths, paths->list.items[i].parent, paths->list.items[i].key, &tag);

        *place = i ^ tag;
    }
}

/* As in the tree, recursion goes back to a path that has all the same keys on it. */
static uint32_t path_below(struct call_paths *paths, struct call_path model)
{
    const struct call_path *list = paths->list.items;

    for (uint32_t each = model.parent; model.is_repeat && each; each = list[each].parent) {
        if (list[each].key == model.key)
            return each;
        if (!list[each].is_repeat)
            break;
    }
    return intern(paths, model);
}

void call_paths_add(struct call_paths *paths, struct call_tree *tree, uint32_t node, bool is_repeat)
{
    const struct call_node *counted = &tree->nodes.items[node];
    const struct call_edge *edge = &call_edges[counted->edge];
    struct call_visit *visit = &tree->visits.items[node];
    struct call_path *list = paths->list.items;
    struct call_path model = {.parent = tree->visits.items[counted->parent].path,
                              .edge = counted->edge,
                              .key = counted->edge,
                              .is_repeat = is_repeat,
                              .is_thin = true};

    visit->path = model.parent;
    if (!visit->total && !counted->calls && !visit->first_child)
        return;
    if (settings.options & SIM_GENERATED_PATHS) {
        model.key = KEY_IS_FUNCTION | edge->callee;
        model.is_repeat = visit->outer;
        if (edge->has_bounds && model.parent) {
            list[model.parent].cost += counted->cost;
            return;
        }
    }
    visit->path = list[model.parent].is_thin ? intern_folded(paths, model.parent, model.edge)
                                             : path_below(paths, model);

    struct call_path *path = &list[visit->path];
    if (path->is_thin && (!path->parent || visit->total >= paths->least_new))
        path->is_thin = path->is_folded || path->depth >= SIM_MAX_DEPTH;
    path->cost += counted->cost;
    path->calls += call_edge_counts_as_call(edge) ? counted->calls : 0;
}

struct sim_record call_paths_record(enum sim_record_kind kind, const struct call_edge *edge,
                                    const struct thread *t)
{
    return (struct sim_record){.kind = kind,
                               .pid = (uint32_t)t->process->pid,
                               .id = module_serial(edge->target.module),
                               .address =
                                   edge->callee_start - module_at(edge->target.module)->base};
}

struct sim_call_site call_paths_site(const struct call_edge *edge, const struct thread *t)
{
    struct code_address site = call_edge_site(edge);
    bool is_guess = edge->kind & EDGE_JUMP && !edge->has_bounds;

    return (struct sim_call_site){.address = site.pc - module_at(site.module)->base,
                                  .file = module_serial(site.module),
                                  .thread = (uint32_t)t->tid,
                                  .flags = (edge->kind & EDGE_ROOT ? SIM_SITE_NONE : 0) |
                                           (is_guess ? SIM_SITE_JUMPS : 0) |
                                           (edge->is_site_astray ? SIM_SITE_UNKNOWN : 0)};
}

static void write_path(const struct call_edge *edge, struct sim_path path, const struct thread *t)
{
    path.site = call_paths_site(edge, t);
    journal_add(call_paths_record(SIM_PATH, edge, t), &path, sizeof(path), "");
}

void call_paths_write(struct call_paths *paths, const struct thread *t)
{
    /* Once paths are folded anyway, fewer are quicker to read. */
    if (paths->least_total || paths->count > SIM_MAX_PATHS)
        fold(paths);

    /* The list is freed next, so each key can give way to the path's id. */
    struct call_path *list = paths->list.items;
    for (struct call_path *path = list + 1; path < list + paths->count; path++) {
        path->key = journal_serial();
        write_path(&call_edges[path->edge],
                   (struct sim_path){path->key, list[path->parent].key, path->calls, path->cost,
                                     path->is_folded},
                   t);
    }
}

void call_paths_free(struct call_paths *paths)
{
    ARRAY_FREE(&paths->list);
    ARRAY_FREE(&paths->index);
    ARRAY_FREE(&paths->hints);
    ARRAY_FREE(&paths->notes);
    *paths = (struct call_paths){0};
}

void call_paths_identify(struct call_tree *tree, uint32_t node, const struct thread *t)
{
    struct call_node *nodes = tree->nodes.items;
    uint32_t next = 0;

    ARRAY_RESERVE(&tree->visits, tree->node_count);
    for (; node && !nodes[node].id; node = nodes[node].parent) {
        tree->visits.items[node].leaving = next;
        next = node;
    }
    lock(&callgraph_lock);
    for (node = next; node; node = tree->visits.items[node].leaving) {
        uint32_t parent = nodes[nodes[node].parent].id;
        uint64_t *id = table_at(&ids, (uint64_t)parent << 28 | nodes[node].edge);

        if (!*id) {
            *id = journal_serial();
            write_path(call_tree_edge(tree, node), (struct sim_path){(uint32_t)*id, parent}, t);
        }
        nodes[node].id = (uint32_t)*id;
    }
    unlock(&callgraph_lock);
}
