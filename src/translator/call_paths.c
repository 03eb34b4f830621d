#include "translator/call_paths.h"

#include "translator/journal.h"
#include "translator/mappings.h"
#include "translator/memory.h"
#include "translator/ranges.h"
#include "translator/thread.h"

/* Arrivals whose keys have the same hash are in a list. */
struct known_arrival {
    struct call_path *from;
    uint64_t place;
    struct known_arrival *next;
    struct arrival arrival;
};

enum { RECENT_BITS = 14 };

static struct table arrivals;
static const struct known_arrival *recent[1 << RECENT_BITS]; /* spares most calls the table */
static struct call_path *first_path, **path_end = &first_path;
static size_t path_count;

/*
 * A recursive call goes back to an earlier path, provided that this has all the same functions on
 * it. So recursion makes few paths, and each function's inclusive count stays exact.
 */
static struct call_path *path_below(struct call_path *parent, uint16_t module, uint64_t function)
{
    bool has_same_functions = true, is_repeat = false;

    for (struct call_path *each = parent; each && !is_repeat; each = each->parent) {
        is_repeat = each->function == function && each->module == module;
        if (is_repeat && has_same_functions)
            return each;
        has_same_functions &= each->is_repeat;
    }

    struct call_path *path = memory_keep(sizeof(*path));
    *path = (struct call_path){parent, NULL, function, module, .is_repeat = is_repeat};
    *path_end = path;
    path_end = &path->next;
    path_count++;
    return path;
}

static struct arrival describe_arrival(struct call_path *from, uint16_t module, uint64_t pc)
{
    const struct sim_range *range = range_function(module, pc);
    uint64_t base = module_at(module)->base;
    struct arrival arrival = {from, pc, pc, .is_entry = true};

    if (range) {
        arrival.start = range->start + base;
        arrival.end = range->end + base;
        arrival.is_entry = pc == range->entry + base;
        arrival.is_stub = range->kind == SIM_RANGE_STUB && from;
    }
    if (arrival.is_stub)
        return arrival;
    if (pc != arrival.start)
        arrival.path = call_paths_follow(from, module, arrival.start)->path;
    else
        arrival.path = path_below(from, module, pc);
    return arrival;
}

static __attribute__((noinline)) const struct arrival *
find_or_add(struct call_path *from, uint16_t module, uint64_t pc, uint64_t key,
            const struct known_arrival **hint)
{
    uint64_t place = (uint64_t)module << 48 | pc;
    struct known_arrival *known = pointer(table_get(&arrivals, key));

    for (; known; known = known->next)
        if (known->from == from && known->place == place)
            return &(*hint = known)->arrival;
    if (path_count >= SIM_MAX_PATHS && from) {
        static struct arrival folded;

        from->is_folded = true;
        folded = (struct arrival){from, pc, pc, .is_stub = true};
        return &folded;
    }

    struct arrival arrival = describe_arrival(from, module, pc);
    uint64_t *head = table_at(&arrivals, key);

    known = memory_keep(sizeof(*known));
    *known = (struct known_arrival){from, place, pointer(*head), arrival};
    *head = (uint64_t)known;
    return &known->arrival;
}

const struct arrival *call_paths_follow(struct call_path *from, uint16_t module, uint64_t pc)
{
    uint64_t place = (uint64_t)module << 48 | pc, key = (place + ((uint64_t)from << 20)) | 1;
    const struct known_arrival **hint =
        &recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];

    if (*hint && (*hint)->from == from && (*hint)->place == place)
        return &(*hint)->arrival;
    return find_or_add(from, module, pc, key, hint);
}

static void write_path(struct call_path *path)
{
    if (!path->serial)
        path->serial = journal_serial();

    struct sim_path payload = {path->serial, path->parent ? path->parent->serial : 0, path->calls,
                               path->cost, path->is_folded};
    journal_add((struct sim_record){.kind = SIM_PATH,
                                    .pid = (uint32_t)thread_self()->process->pid,
                                    .id = module_serial(path->module),
                                    .address = path->function - module_at(path->module)->base},
                &payload, sizeof(payload), "");
    path->calls = 0;
    path->cost = 0;
}

/* A path comes after its parent, which is written too unless the journal has it. */
void call_paths_write(void)
{
    for (struct call_path *path = first_path; path; path = path->next) {
        path->is_due = path->calls || path->cost;
        for (struct call_path *each = path->is_due ? path->parent : NULL;
             each && !each->is_due && !each->serial; each = each->parent)
            each->is_due = true;
    }
    for (struct call_path *path = first_path; path; path = path->next)
        if (path->is_due)
            write_path(path);
}

void call_paths_clear(void)
{
    for (struct call_path *path = first_path; path; path = path->next) {
        path->calls = path->serial = 0;
        path->cost = 0;
    }
}
