#include "result/profile_rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/string_buffer.h"
#include "result/profile_stacks.h"
#include "symbols/demangle.h"
#include "symbols/libraries.h"
#include "symbols/script_names.h"

const char *const row_kind_names[ROW_KINDS] = {
    "function", "inlined", "line",   "binary",     "process",     "thread", "thread-function",
    "subject",  "caller",  "callee", "source",     "instruction", "stack",  "slice",
    "call",     "data",    "access", "cache-line", "syscall"};

static int compare_rows(uint64_t first_a, uint64_t first_b, const struct profile_row *a,
                        const struct profile_row *b)
{
    if (first_a != first_b)
        return first_a < first_b ? 1 : -1;
    if (a->self != b->self)
        return a->self < b->self ? 1 : -1;
    if (a->total != b->total)
        return a->total < b->total ? 1 : -1;
    return strcmp(a->name, b->name);
}

static int by_self(const void *a, const void *b)
{
    return compare_rows(0, 0, a, b);
}

static int by_total(const void *a, const void *b)
{
    const struct profile_row *x = a;
    const struct profile_row *y = b;

    return compare_rows(x->total, y->total, x, y);
}

static int by_calls(const void *a, const void *b)
{
    const struct profile_row *x = a;
    const struct profile_row *y = b;

    return compare_rows(x->calls, y->calls, x, y);
}

void profile_rows_sort(struct profile_row *rows, size_t count, enum profile_order order)
{
    static const comparison_fn_t comparisons[ORDERS] = {by_self, by_total, by_calls};

    if (count)
        qsort(rows, count, sizeof(*rows), comparisons[order]);
}

/* A row that is being summed. Recursion adds to its total only once for each stack. */
struct sum {
    struct profile_row row;
    uint32_t function;
    size_t last_path, last_leaf;
    uint64_t least_total; /* By the call sites, which hold even where paths are folded. */
};

struct summing {
    struct arena *arena;
    const struct profile *profile;
    struct map sums;
    size_t path, leaf; /* These count from 1. `leaf` is 0 among the callers. */
    uint64_t weight;
};

static void add_to(const struct summing *s, struct sum *sum, bool is_innermost)
{
    if (sum->last_path != s->path && (!s->leaf || sum->last_leaf != s->leaf))
        sum->row.total += s->weight;
    if (s->leaf)
        sum->last_leaf = s->leaf;
    else
        sum->last_path = s->path;
    if (s->leaf && is_innermost)
        sum->row.self += s->weight;
}

static void raise_total(struct sum *sum, uint64_t amount)
{
    sum->least_total += amount;
    sum->row.total = MAX(sum->row.total, sum->least_total);
}

static void add_binary(struct summing *s, const struct location *location)
{
    const char *file = s->profile->functions.items[location->function].file;
    struct sum *sum = map_value(map_entry(s->arena, &s->sums, file, strlen(file), sizeof(*sum)));

    if (!sum)
        return;
    sum->row.kind = ROW_BINARY;
    sum->row.name = file;
    add_to(s, sum, true);
}

static void add_inlined(struct summing *s, const struct location *location)
{
    for (size_t i = 1; i < location->place_count; i++) {
        const uint32_t key[] = {location->function, location->places[i].inlined};
        struct sum *sum = MAP_GET(s->arena, &s->sums, key, struct sum);

        if (!sum)
            return;
        sum->function = location->function;
        sum->row.kind = ROW_INLINED;
        sum->row.name = s->profile->inlined_functions.items[key[1]];
        sum->row.is_inlined = true;
        add_to(s, sum, i + 1 == location->place_count);
    }
}

static struct map sum_locations(struct arena *arena, const struct profile *profile,
                                void (*add)(struct summing *, const struct location *))
{
    struct summing s = {.arena = arena, .profile = profile};
    size_t leaves = 0;

    VEC_FOR (path, &profile->paths) {
        s.path++;
        s.leaf = 0;
        s.weight = path_weight(path);
        for (size_t i = 0; i < path->depth; i++)
            add(&s, &profile->locations.items[path->callers[i]]);
        for (size_t i = 0; i < path->leaf_count; i++) {
            s.leaf = ++leaves;
            s.weight = path->leaves[i].weight;
            add(&s, &profile->locations.items[path->leaves[i].location]);
        }
    }
    VEC_FOR (entry, &s.sums.entries) {
        struct profile_row *row = (*entry)->value;

        row->has_self = row->has_total = true;
    }
    return s.sums;
}

/* Inlined code costs at least its own instructions and its calls, and at least any one call site.
 */
static void raise_inlined(struct arena *arena, const struct profile *profile, struct map *sums,
                          uint32_t at, struct call_site amounts)
{
    const struct location *location = &profile->locations.items[at];
    const struct place *places = location->places;

    for (size_t i = 1; i < location->place_count; i++) {
        const uint32_t key[] = {location->function, places[i].inlined};
        struct sum *sum = MAP_GET(arena, sums, key, struct sum);
        size_t first = 1;

        while (places[first].inlined != places[i].inlined)
            first++;
        if (!sum || first < i)
            continue;
        if (!sum->row.name)
            *sum = (struct sum){{ROW_INLINED, profile->inlined_functions.items[key[1]],
                                 .has_self = true, .has_total = true, .is_inlined = true},
                                location->function};
        raise_total(sum, amounts.innermost);
        sum->row.total = MAX(sum->row.total, amounts.total);
    }
}

static struct map sum_inlined(struct arena *arena, const struct profile *profile)
{
    struct map sums = sum_locations(arena, profile, add_inlined);

    for (size_t i = 0; profile->call_sites.count && i < profile->paths.count; i++) {
        const struct call_path *path = &profile->paths.items[i];

        for (size_t j = 0; j < path->leaf_count; j++)
            raise_inlined(arena, profile, &sums, path->leaves[j].location,
                          (struct call_site){.innermost = path->leaves[j].weight});
    }
    VEC_FOR (site, &profile->call_sites)
        if (site->location != NO_INDEX && site->total)
            raise_inlined(arena, profile, &sums, site->location, *site);
    return sums;
}

/* Where totals do not depend on what is folded, that needs no row. */
static bool is_fold(const struct profile *profile, const char *file)
{
    return profile->call_sites.count && strcmp(file, FOLDED_NAME) == 0;
}

static profile_row_vec binary_rows(struct arena *arena, const struct profile *profile,
                                   const struct profile_view *view)
{
    struct map sums = sum_locations(arena, profile, add_binary);
    profile_row_vec rows = {0};

    VEC_FOR (site, &profile->call_sites) {
        const char *file = profile->functions.items[site->function].file;
        struct sum *sum = map_find(&sums, file, strlen(file));

        if (sum)
            raise_total(sum, site->outermost_in_binary);
    }
    VEC_FOR (entry, &sums.entries)
        if (!is_fold(profile, (*entry)->key))
            VEC_ADD(arena, &rows, ((const struct sum *)(*entry)->value)->row);
    profile_rows_sort(rows.items, rows.count, view->order);
    return rows;
}

static struct profile_row row_of(enum row_kind kind, const struct function *function,
                                 struct function_amounts amounts)
{
    return (struct profile_row){kind,
                                function->name,
                                function->file,
                                amounts.self,
                                amounts.total,
                                true,
                                true,
                                .calls = amounts.calls,
                                .waits = amounts.longest ? amounts.samples : 0,
                                .longest = amounts.longest,
                                .function = function};
}

static void add_parts(struct arena *arena, profile_row_vec *rows, const struct function *function,
                      const profile_row_vec *inlined)
{
    VEC_FOR (row, inlined)
        VEC_ADD(arena, rows, *row);
    VEC_FOR (line, &function->lines)
        VEC_ADD(arena, rows,
                (struct profile_row){ROW_LINE, function->name, line->file, line->self,
                                     .has_self = true, .line = (uint64_t)line->number});
}

static const char *without_script_file(struct arena *arena, const char *name)
{
    const char *bare = script_name_bare(arena, name);

    return bare ? bare : name;
}

/* Every wait ends in the C library, so of its frames only the one that the program called is named.
 */
static const char *callers_text(struct arena *arena, const struct named_stacks *named,
                                const struct named_stack *stack)
{
    const struct named_frame *frames = named->frames.items;
    const char *file = frames[stack->frames[stack->depth - 1]].file;
    struct string_buffer text = {0};
    size_t at = stack->depth - 1;

    while (at > 1 && strstr(file, "/libc.so") &&
           strcmp(frames[stack->frames[at - 1]].file, file) == 0 &&
           strcmp(frames[stack->frames[at - 2]].file, file) == 0)
        at--;
    for (const char *lead = "from "; at--; lead = " < ") {
        string_buffer_put(arena, &text, lead);
        string_buffer_put(arena, &text, frames[stack->frames[at]].name);
        if (strcmp(frames[stack->frames[at]].name, "main") == 0)
            break;
    }
    return string_buffer_text(&text);
}

/*
 * Containers allocate through many layers, so the program's own functions are named. So are the
 * innermost few of an installed library, which may be where all of the program's work is done.
 */
static const char *own_callers_text(struct arena *arena, const struct named_stacks *named,
                                    const struct named_stack *stack, const char *const *own_names)
{
    struct string_buffer text = {0};
    const char *lead = "from ";
    unsigned left_of_libraries = 2;
    bool has_own = false;

    if (strcmp(named->frames.items[stack->frames[stack->depth - 1]].name, "main") == 0)
        return NULL;
    for (size_t at = stack->depth - 1; at--;) {
        if (!own_names[stack->frames[at]] || stack->frames[at] == stack->frames[at + 1])
            continue;

        bool is_own = !is_library_file(named->frames.items[stack->frames[at]].file);
        if (!is_own && !left_of_libraries)
            continue;
        has_own |= is_own;
        left_of_libraries = is_own ? 0 : left_of_libraries - 1;
        string_buffer_put(arena, &text, lead);
        string_buffer_put(arena, &text, own_names[stack->frames[at]]);
        lead = " < ";
    }
    return has_own ? string_buffer_text(&text) : callers_text(arena, named, stack);
}

/* Returns each function's short name, or NULL in its place for one of the language's. */
static const char **own_names_of(struct arena *arena, const struct named_stacks *named)
{
    const char **names = arena_array(arena, named->frames.count, sizeof(*names));

    for (size_t i = 0; names && i < named->frames.count; i++) {
        const struct named_frame *frame = &named->frames.items[i];
        const char *bare = script_name_bare(arena, frame->name);
        const char *name = name_abbreviated(arena, name_without_parameters(arena, frame->name));

        if (bare) {
            names[i] = bare;
            continue;
        }
        names[i] = is_standard_library_file(frame->file) || is_library_function(name) ? NULL : name;
    }
    return names;
}

/* `parts` has a list for each function. Stacks that read the same share a row. */
static void add_stacks(struct arena *arena, const struct profile *profile, profile_row_vec *parts)
{
    struct named_stacks named = profile_named_stacks(arena, profile, (struct stack_naming){0});
    const char **own_names = profile->is_off_cpu ? NULL : own_names_of(arena, &named);
    struct map positions = {0};

    VEC_FOR (frame, &named.frames)
        frame->name = name_abbreviated(arena, without_script_file(arena, frame->name));
    VEC_FOR (stack, &named.stacks) {
        uint32_t function = stack->frames[stack->depth - 1];
        const char *text = NULL;

        if (stack->depth > 1)
            text = own_names ? own_callers_text(arena, &named, stack, own_names)
                             : callers_text(arena, &named, stack);
        if (!text)
            continue;

        const uint64_t key[] = {function, map_hash(text, strlen(text))};
        size_t *position = MAP_GET(arena, &positions, key, size_t);
        if (position && !*position &&
            VEC_ADD(arena, &parts[function],
                    (struct profile_row){ROW_STACK, text, .has_self = true}))
            *position = parts[function].count;
        if (!position || !*position)
            return;

        struct profile_row *row = &parts[function].items[*position - 1];
        row->self += stack->weight;
        row->waits += stack->samples;
        row->longest = MAX(row->longest, stack->longest);
    }
}

/* A wait or an allocation is mostly made by a library's function, which by itself says little. */
static bool lists_stacks(const struct profile *profile)
{
    return profile->is_off_cpu || profile->call_graph == CALLS_OF_ALLOCATIONS;
}

static profile_row_vec function_rows(struct arena *arena, const struct profile *profile,
                                     const struct profile_view *view)
{
    profile_row_vec *parts_of = arena_array(arena, profile->functions.count, sizeof(*parts_of));
    const struct function_amounts *amounts = profile_amounts(arena, profile, NULL);
    profile_row_vec functions = {0};
    profile_row_vec rows = {0};
    struct map sums = {0};

    if (!parts_of || !amounts)
        return rows;
    if (!view->hides_inlined && !lists_stacks(profile) && profile->inlined_functions.count)
        sums = sum_inlined(arena, profile);
    VEC_FOR (entry, &sums.entries) {
        const struct sum *sum = (*entry)->value;

        VEC_ADD(arena, &parts_of[sum->function], sum->row);
    }
    if (lists_stacks(profile))
        add_stacks(arena, profile, parts_of);
    /* In a part of a profile, some functions do not occur. */
    for (size_t i = 0; i < profile->functions.count; i++)
        if ((amounts[i].total || amounts[i].calls) &&
            !is_fold(profile, profile->functions.items[i].file))
            VEC_ADD(arena, &functions,
                    row_of(ROW_FUNCTION, &profile->functions.items[i], amounts[i]));
    if (view->order != ORDER_SELF)
        profile_rows_sort(functions.items, functions.count, view->order);
    VEC_FOR (row, &functions) {
        profile_row_vec *parts = &parts_of[row->function - profile->functions.items];

        profile_rows_sort(parts->items, parts->count, view->order);
        VEC_ADD(arena, &rows, *row);
        add_parts(arena, &rows, row->function, parts);
    }
    return rows;
}

/*
 * Returns each thread's label. A thread that was renamed, as by an exec, has several entries in the
 * profile, and the last name stands for all. Each program that a process ran has its own label.
 */
static const char **labels_of(struct arena *arena, const struct profile *profile, bool by_process)
{
    const char **labels = arena_array(arena, profile->threads.count, sizeof(*labels));
    struct map latest = {0};

    for (size_t i = profile->threads.count; labels && i-- > 0;) {
        const struct profile_thread *thread = &profile->threads.items[i];
        const char **label = MAP_GET(arena, &latest, thread->tid, const char *);

        if (!label)
            return NULL;
        if (by_process)
            *label = thread_process_label(arena, thread);
        else if (!*label || !thread->tid)
            *label = thread_label(arena, thread);
        labels[i] = *label;
    }
    return labels;
}

static void add_thread_functions(struct arena *arena, const struct profile *profile,
                                 const char **labels, const char *label, profile_row_vec *rows)
{
    struct arena scratch = {0};
    bool *is_chosen = arena_array(&scratch, profile->threads.count, sizeof(*is_chosen));

    for (size_t i = 0; is_chosen && i < profile->threads.count; i++)
        is_chosen[i] = strcmp(labels[i], label) == 0;

    const struct function_amounts *amounts = profile_amounts(&scratch, profile, is_chosen);
    for (size_t i = 0; !scratch.failed && i < profile->functions.count; i++)
        if (amounts[i].total)
            VEC_ADD(arena, rows,
                    row_of(ROW_THREAD_FUNCTION, &profile->functions.items[i], amounts[i]));
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

static profile_row_vec task_rows(struct arena *arena, const struct profile *profile,
                                 const struct profile_view *view, size_t top)
{
    bool by_process = view->grouping == BY_PROCESS;
    const char **labels = labels_of(arena, profile, by_process);
    profile_row_vec tasks = {0};
    profile_row_vec rows = {0};
    struct map sums = {0};

    for (size_t i = 0; labels && i < profile->paths.count; i++) {
        const char *label = labels[profile->paths.items[i].thread];
        uint64_t *sum = map_value(map_entry(arena, &sums, label, strlen(label), sizeof(*sum)));

        if (sum)
            *sum += path_weight(&profile->paths.items[i]);
    }
    VEC_FOR (entry, &sums.entries)
        VEC_ADD(arena, &tasks,
                (struct profile_row){by_process ? ROW_PROCESS : ROW_THREAD, (*entry)->key,
                                     .self = *(const uint64_t *)(*entry)->value, .has_self = true});
    profile_rows_sort(tasks.items, tasks.count, ORDER_SELF);
    for (size_t i = 0; i < tasks.count && VEC_ADD(arena, &rows, tasks.items[i]); i++) {
        size_t first = rows.count;

        if (view->is_per_thread && (!top || i < top))
            add_thread_functions(arena, profile, labels, tasks.items[i].name, &rows);
        profile_rows_sort(rows.items + first, rows.count - first, view->order);
    }
    return rows;
}

/* The caller may add to the rows. */
static profile_row_vec data_rows(struct arena *arena, const struct profile *profile)
{
    profile_row_vec rows = {0};

    VEC_FOR (row, &profile->data)
        VEC_ADD(arena, &rows, *row);
    return rows;
}

profile_row_vec profile_rows(struct arena *arena, const struct profile *profile,
                             const struct profile_view *view, size_t top)
{
    if (view->grouping == BY_DATA || view->grouping == BY_SYSCALL)
        return data_rows(arena, profile);
    if (view->grouping == BY_BINARY)
        return binary_rows(arena, profile, view);
    if (view->grouping != BY_FUNCTION || view->is_per_thread)
        return task_rows(arena, profile, view, top);
    return function_rows(arena, profile, view);
}
