#include "translator/tools/call_paths.h"

#include "translator/base/journal.h"
#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/thread/thread.h"
#include "translator/tools/ranges.h"

enum { BUCKET_BITS = 18, RECENT_BITS = 13, PLACE_BITS = 14 };

/* What folding aims for. A path with HEAVY_SHARE of the whole cost is kept whatever is left. */
enum { FOLDED_PATHS = SIM_MAX_PATHS / 3, FOLDED_FRAMES = 1 << 21, HEAVY_SHARE = 256 };

/* Each call needs an arrival, and most have been worked out shortly before. */
static struct recent_arrival {
    struct call_path *from;
    uint64_t place;
    struct arrival arrival;
} recent[1 << RECENT_BITS];

static struct call_path *buckets[1 << BUCKET_BITS];
static struct call_path *first_path, *last_path, *free_paths;
static size_t path_count, frame_count, path_limit = SIM_MAX_PATHS;
static uint64_t least_total; /* of a path that is kept whole; 0 until paths are folded */

static uint64_t hash_of(const struct call_path *path, uint64_t address, unsigned bits)
{
    return (address + ((uint64_t)path << 20)) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static struct call_path *find_like(const struct call_path *model)
{
    struct call_path *path = buckets[hash_of(model->parent, model->function, BUCKET_BITS)];

    while (path && (path->parent != model->parent || path->function != model->function ||
                    path->module != model->module || path->is_folded != model->is_folded))
        path = path->same_hash;
    return path;
}

static void add_path(struct call_path *path)
{
    struct call_path **bucket = &buckets[hash_of(path->parent, path->function, BUCKET_BITS)];

    path->same_hash = *bucket;
    *bucket = path;
    path->previous = last_path;
    path->next = NULL;
    *(last_path ? &last_path->next : &first_path) = path;
    last_path = path;
    path->depth = path->parent ? path->parent->depth + 1 : 1;
    frame_count += path->depth;
    path_count++;
}

/*
 * A recursive call goes back to an earlier path, provided that this has all the same functions on
 * it. So recursion makes few paths, and each function's inclusive count stays exact.
 */
static struct call_path *path_below(struct call_path *parent, uint16_t module, uint64_t function)
{
    struct call_path model = {.parent = parent, .function = function, .module = module};
    struct call_path *path = find_like(&model);
    bool has_same_functions = true;

    if (path)
        return path;
    for (struct call_path *each = parent; each && !model.is_repeat; each = each->parent) {
        model.is_repeat = each->function == function && each->module == module;
        if (model.is_repeat && has_same_functions)
            return each;
        has_same_functions &= each->is_repeat;
    }
    path = free_paths ? free_paths : memory_keep(sizeof(*path));
    free_paths = path->next;
    *path = model;
    add_path(path);
    return path;
}

const struct place *call_paths_place(uint16_t module, uint64_t pc)
{
    static struct place places[1 << PLACE_BITS];
    struct place *place = &places[(pc >> 2 ^ pc >> 16) % ARRAY_SIZE(places)];
    uint64_t key = (uint64_t)module << 48 | pc;

    if (place->key == key)
        return place;

    const struct sim_range *range = range_function(module, pc);
    uint64_t base = module_at(module)->base;

    *place = (struct place){key, pc, pc, .is_entry = true};
    if (range)
        *place = (struct place){key, range->start + base, range->end + base,
                                pc == range->entry + base, range->kind == SIM_RANGE_STUB};
    return place;
}

static __attribute__((noinline)) struct arrival describe_arrival(struct call_path *from,
                                                                 uint16_t module, uint64_t pc)
{
    const struct place *place = call_paths_place(module, pc);
    bool is_stub = place->is_stub && from;
    struct call_path *path = from;

    if (!(settings.options & SIM_GENERATED_PATHS))
        path = is_stub ? from : path_below(from, module, place->start);
    else if (!from || !module_at(module)->file)
        path = path_below(from, module, place->start);
    return (struct arrival){path,       place->start,
                            place->end, place->is_entry,
                            is_stub,    !is_stub && path->module == module};
}

const struct arrival *call_paths_follow(struct call_path *from, uint16_t module, uint64_t pc)
{
    struct recent_arrival *known = &recent[hash_of(from, pc, RECENT_BITS)];
    uint64_t place = (uint64_t)module << 48 | pc;

    if (known->from != from || known->place != place)
        *known = (struct recent_arrival){from, place, describe_arrival(from, module, pc)};
    return &known->arrival;
}

bool call_paths_are_too_many(void)
{
    return path_count > path_limit;
}

bool call_paths_were_folded(void)
{
    return least_total;
}

/* Returns the whole cost. The callers of a path that is wanted are wanted too. */
static uint64_t add_up_totals(void)
{
    uint64_t whole = 0;

    for (struct call_path *path = first_path; path; path = path->next)
        whole += path->total = (uint64_t)MAX(path->cost, 0);
    for (struct call_path *path = last_path; path; path = path->previous) {
        if (path->parent) {
            path->parent->total += path->total;
            path->parent->is_wanted |= path->is_wanted;
        }
    }
    return whole;
}

/*
 * What is called below a path that costs less than `least` becomes a callee of its nearest heavy
 * caller, with one path for each function. So each function keeps its own cost and its calls, and
 * each heavy path its total.
 */
static void fold_lighter_than(uint64_t least)
{
    struct call_path *next = first_path;

    memset(buckets, 0, sizeof(buckets));
    first_path = last_path = NULL;
    path_count = frame_count = 0;
    for (struct call_path *path; (path = next);) {
        struct call_path *parent = path->parent, *same;

        next = path->next;
        /* A parent has been here before, so its own parent is heavy by now. */
        if (parent && !parent->is_wanted && (parent->total < least || parent->is_folded)) {
            path->parent = parent->parent;
            path->is_folded = true;
            path->serial = 0;
        }
        same = path->is_folded ? find_like(path) : NULL;
        if (!same) {
            add_path(path);
            continue;
        }
        same->cost += path->cost;
        same->calls += path->calls;
        path->next = free_paths;
        free_paths = path;
    }
}

void call_paths_fold(void)
{
    uint64_t whole = add_up_totals();

    least_total = MAX(least_total, 1);
    fold_lighter_than(least_total);
    while ((path_count > FOLDED_PATHS || frame_count > FOLDED_FRAMES) &&
           least_total < whole / HEAVY_SHARE)
        fold_lighter_than(least_total *= 2);
    for (struct call_path *path = first_path; path; path = path->next)
        path->is_wanted = false;
    path_limit = MAX(SIM_MAX_PATHS, 2 * path_count);
    memset(recent, 0, sizeof(recent));
}

static void write_path(struct call_path *path)
{
    if (!path->serial)
        path->serial = journal_serial();

    struct sim_path payload = {path->serial, path->parent ? path->parent->serial : 0, path->calls,
                               path->cost, path->is_folded};
    journal_add((struct sim_record){.kind = SIM_PATH,
                                    .pid = (uint32_t)arch_current_thread()->process->pid,
                                    .id = module_serial(path->module),
                                    .address = path->function - module_at(path->module)->base},
                &payload, sizeof(payload), "");
    path->calls = 0;
    path->cost = 0;
    path->is_wanted = false;
}

/* A path comes after its parent, which is written too unless the journal has it. */
void call_paths_write(void)
{
    for (struct call_path *path = first_path; path; path = path->next) {
        path->is_wanted = path->calls || path->cost;
        for (struct call_path *each = path->is_wanted ? path->parent : NULL;
             each && !each->is_wanted && !each->serial; each = each->parent)
            each->is_wanted = true;
    }
    for (struct call_path *path = first_path; path; path = path->next)
        if (path->is_wanted)
            write_path(path);
}

void call_paths_clear(void)
{
    for (struct call_path *path = first_path; path; path = path->next) {
        path->calls = path->serial = 0;
        path->cost = 0;
    }
}
