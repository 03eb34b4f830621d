#include "result/profile_events.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "event/db.h"
#include "result/profile_functions.h"

/* A row of the joined table, and the rows that are parts of it. */
struct joined_row {
    struct profile_row row;
    uint64_t *others;
    VEC(struct joined_row *) parts;
};

struct join {
    struct arena *arena;
    const struct profile *profile;
    const struct profile_view *view;
    uint32_t *data_kinds; /* For each event, a bit for each kind of row that its data has. */
    struct map rows;      /* From a row's key to a struct joined_row. */
    struct joined_row root;
};

static struct other_event event_at(const struct profile *profile, size_t index)
{
    if (index)
        return profile->other_events.items[index - 1];
    return (struct other_event){profile->event, profile->call_graph, profile->paths, profile->data};
}

uint64_t paths_samples(const call_path_vec *paths)
{
    uint64_t samples = 0;

    VEC_FOR (path, paths)
        for (size_t i = 0; i < path->leaf_count; i++)
            samples += path->leaves[i].samples;
    return samples;
}

struct profile profile_of_event(struct arena *arena, const struct profile *profile, size_t index)
{
    const struct other_event chosen = event_at(profile, index);
    struct profile result = *profile;
    bool has_lines = false;

    if (!index)
        return result;
    result.event = chosen.event;
    result.call_graph = chosen.call_graph;
    result.paths = chosen.paths;
    result.data = chosen.data;
    result.truncated = 0;
    if (result.timeline.slice)
        result.samples = paths_samples(&result.paths);
    VEC_FOR (path, &result.paths)
        result.truncated += path->is_truncated ? path_weight(path) : 0;
    memset(&result.call_sites, 0, sizeof(result.call_sites));
    memset(&result.other_events, 0, sizeof(result.other_events));
    memset(&result.functions, 0, sizeof(result.functions));
    memset(&result.locations, 0, sizeof(result.locations));
    for (size_t i = 0; i < profile_event_count(profile); i++)
        if (i != index)
            VEC_ADD(arena, &result.other_events, event_at(profile, i));
    VEC_FOR (function, &profile->functions) {
        has_lines |= function->lines.count > 0;
        VEC_ADD(arena, &result.functions, (struct function){function->name, function->file});
    }
    VEC_FOR (location, &profile->locations)
        VEC_ADD(arena, &result.locations, *location);
    if (arena->failed)
        return *profile;
    profile_sum_functions(arena, &result);
    if (has_lines)
        profile_list_lines(arena, &result);
    return result;
}

int profile_choose_event(struct arena *arena, struct profile *profile, const char *name,
                         struct error *error)
{
    const char *names = NULL;

    for (size_t i = 0; i < profile_event_count(profile); i++) {
        if (name_equal(name, profile_event_at(profile, i)->name)) {
            *profile = profile_of_event(arena, profile, i);
            return arena->failed ? ERROR_NO_MEMORY(error) : 0;
        }
        names = arena_join(arena, names, ", ", profile_event_at(profile, i)->name);
    }
    return ERROR(error, ENOENT, "this profile has no event '%s'; it has %s", name, names);
}

/* Whether an event that lacks such a row is known to have none of it. */
static bool is_known(const struct join *j, size_t event, enum row_kind kind)
{
    const struct profile *profile = j->profile;
    enum call_graph graph = event_at(profile, event).call_graph;

    if (profile->is_off_cpu)
        return true;
    if (j->view->grouping == BY_DATA)
        return j->data_kinds[event] >> (kind == ROW_CACHE_LINE ? kind : ROW_DATA) & 1;
    if (kind == ROW_SYSCALL)
        return j->data_kinds[event] >> kind & 1;
    if (kind == ROW_STACK)
        return graph == CALLS_OF_ALLOCATIONS;
    /* Only the call graph tells a process's threads apart. */
    return (kind != ROW_THREAD && kind != ROW_THREAD_FUNCTION) || !graph == !profile->call_graph;
}

/* Two functions can have one name, but they do not share its text. */
static const char *key_of(struct arena *arena, const struct joined_row *parent,
                          const struct profile_row *row)
{
    return arena_printf(arena, "%p %p %d %" PRIu64 " %s\n%s", (const void *)parent,
                        row->function ? (const void *)row->name : NULL, row->kind, row->line,
                        row->file ? row->file : "", row->name);
}

/* Returns NULL if the first event cannot have such a row. */
static struct joined_row *join_row(struct join *j, struct joined_row *parent, size_t event,
                                   const struct profile_row *row)
{
    if (!parent || (event && !is_known(j, event, row->kind)) ||
        (event && !is_known(j, 0, row->kind)))
        return NULL;

    const char *key = key_of(j->arena, parent, row);
    struct joined_row *joined =
        map_value(map_entry(j->arena, &j->rows, key, strlen(key), sizeof(*joined)));
    if (joined && !joined->others) {
        joined->row = *row;
        joined->row.self = joined->row.calls = 0;
        joined->row.total = 0;
        if (event)
            joined->row.waits = joined->row.longest = 0;
        joined->row.others = joined->others =
            arena_array(j->arena, j->profile->other_events.count, sizeof(uint64_t));
        for (size_t i = 0; joined->others && i < j->profile->other_events.count; i++)
            joined->others[i] = is_known(j, i + 1, row->kind) ? 0 : NO_AMOUNT;
        VEC_ADD(j->arena, &parent->parts, joined);
    }
    if (!joined || !joined->others)
        return NULL;
    if (event) {
        joined->others[event - 1] += row->self;
    } else {
        joined->row.self += row->self;
        joined->row.total += row->total;
        joined->row.calls += row->calls;
    }
    return joined;
}

static void join_event(struct join *j, size_t event, size_t top)
{
    struct profile profile = profile_of_event(j->arena, j->profile, event);
    profile_row_vec rows = profile_rows(j->arena, &profile, j->view, event ? 0 : top);
    struct joined_row *whole = NULL;

    VEC_FOR (row, &rows) {
        if (profile_row_is_part(row))
            join_row(j, whole, event, row);
        else
            whole = join_row(j, &j->root, event, row);
    }
}

/* Parts of one kind stay together. */
static void add_with_parts(struct arena *arena, const struct joined_row *whole,
                           profile_row_vec *rows)
{
    VEC_ADD(arena, rows, whole->row);
    for (enum row_kind kind = 0; kind < ROW_KINDS; kind++)
        VEC_FOR (part, &whole->parts)
            if ((*part)->row.kind == kind)
                VEC_ADD(arena, rows, (*part)->row);
}

profile_row_vec profile_rows_of_all_events(struct arena *arena, const struct profile *profile,
                                           const struct profile_view *view, size_t top)
{
    struct join join = {arena, profile, view};
    profile_row_vec rows = {0};

    if (!profile->other_events.count)
        return profile_rows(arena, profile, view, top);
    join.data_kinds = arena_array(arena, profile_event_count(profile), sizeof(*join.data_kinds));
    if (!join.data_kinds)
        return rows;
    for (size_t event = 0; event < profile_event_count(profile); event++) {
        const profile_row_vec data = event_at(profile, event).data;

        VEC_FOR (row, &data)
            join.data_kinds[event] |= 1U << row->kind;
    }
    for (size_t event = 0; event < profile_event_count(profile); event++)
        join_event(&join, event, top);
    VEC_FOR (whole, &join.root.parts)
        add_with_parts(arena, *whole, &rows);
    return rows;
}

/* Returns the position of the event in the profile, or SIZE_MAX. */
static size_t position_of(struct arena *arena, const struct profile *profile, uint16_t event)
{
    for (size_t i = 0; event != DB_NONE && i < profile_event_count(profile); i++) {
        const char *name = profile_event_at(profile, i)->name;

        if (db_find(arena_copy(arena, name, strcspn(name, ":"))) == &db_events[event])
            return i;
    }
    return SIZE_MAX;
}

profile_ratio_vec profile_ratios(struct arena *arena, const struct profile *profile)
{
    profile_ratio_vec ratios = {0};

    DB_FOR (ratio, db_ratios, db_all_ratios) {
        struct profile_ratio found = {position_of(arena, profile, ratio->numerator),
                                      position_of(arena, profile, ratio->denominator),
                                      ratio->factor, db_string(ratio->label)};

        if (found.numerator != SIZE_MAX && found.denominator != SIZE_MAX)
            VEC_ADD(arena, &ratios, found);
    }
    return ratios;
}
