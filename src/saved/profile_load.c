/* Reads a saved profile, and checks that its figures agree with each other. */
#include <sys/param.h>

#include "saved/profile.h"
#include "saved/profile_arrays.h"
#include "saved/run_info.h"
#include "saved/value.h"

struct loader {
    struct arena *arena;
    const struct node *document;
    struct profile profile;
    uint64_t weight; /* The sum so far of the array that is being read. */
};

static const struct place nowhere = {NO_INDEX, NO_INDEX, 0};

static bool has_failed(const struct loader *l)
{
    return l->document->reader->has_failed || l->arena->failed;
}

static uint64_t load_amount(const struct node *object, const char *key)
{
    return (uint64_t)node_count(node_required(object, key), 0);
}

static uint64_t add_weight(struct loader *l, const struct node *array, uint64_t weight)
{
    l->weight += weight;
    if (l->weight > INT64_MAX)
        node_fail(array, "a list whose values add up to less than 2^63");
    return weight;
}

static uint32_t load_index(struct node node, size_t count, const char *expected)
{
    uint64_t index = (uint64_t)node_count(node, -1);

    if (index >= count)
        node_fail(&node, expected);
    return index < count ? (uint32_t)index : 0;
}

static uint32_t load_optional_index(struct node node, size_t count, const char *expected)
{
    return node_is_null(node) ? NO_INDEX : load_index(node, count, expected);
}

static const uint32_t *load_indices(struct arena *arena, const struct node *array, size_t count,
                                    const char *expected)
{
    size_t length = node_length(array);
    uint32_t *indices = arena_array(arena, length, sizeof(*indices));

    for (size_t i = 0; indices && i < length; i++)
        indices[i] = load_index(node_item(array, i), count, expected);
    return indices;
}

static void load_function(struct loader *l, const struct node *node)
{
    struct node lines = node_member(node, "lines");
    struct function function = {.name = node_name(node_member(node, "name"))};

    function.file = node_name(node_member(node, "file"));
    function.self = load_amount(node, "self");
    function.total = load_amount(node, "total");
    function.calls = (uint64_t)node_count(node_member(node, "calls"), 0);

    uint64_t rest = function.self;
    for (size_t i = 0; i < node_length(&lines); i++) {
        struct node item = node_item(&lines, i);
        struct source_line line = {node_name(node_member(&item, "file")),
                                   (int64_t)load_amount(&item, "line"), load_amount(&item, "self")};

        if (line.self > rest)
            node_fail(&lines, "a list that adds up to no more than the function's .self");
        rest -= line.self;
        VEC_ADD(l->arena, &function.lines, line);
    }
    VEC_ADD(l->arena, &l->profile.functions, function);
}

static struct place load_place(struct loader *l, const struct node *node, uint32_t inlined)
{
    uint32_t source = load_optional_index(node_member(node, "source"), l->profile.sources.count,
                                          "the position of one of .sources");
    int64_t line = node_count(node_member(node, "line"), 0);

    return (struct place){inlined, source, (uint32_t)MIN(line, UINT32_MAX)};
}

static void load_location(struct loader *l, const struct node *node)
{
    struct profile *profile = &l->profile;
    struct node inlined = node_member(node, "inlined");
    size_t count = node_length(&inlined) + 1;
    struct place *places = arena_array(l->arena, count, sizeof(*places));
    struct location location = {.places = places, .place_count = count};

    if (!places)
        return;
    if (count > MAX_STACK_DEPTH)
        node_fail(&inlined, "a list of under 1,024 functions");
    location.function = load_index(node_member(node, "function"), profile->functions.count,
                                   "the position of one of .functions");
    location.binary = load_optional_index(node_member(node, "binary"), profile->binaries.count,
                                          "the position of one of .binaries");
    location.address = (uint64_t)node_count(node_member(node, "address"), 0);
    places[0] = load_place(l, node, NO_INDEX);
    for (size_t i = 1; i < count; i++) {
        struct node item = node_item(&inlined, i - 1);
        uint32_t name = load_index(node_member(&item, "function"), profile->inlined_functions.count,
                                   "the position of one of .inlined_functions");

        places[i] = load_place(l, &item, name);
    }
    VEC_ADD(l->arena, &profile->locations, location);
}

static struct call_path path_of(struct loader *l, const struct node *node)
{
    static const char expected[] = "the position of one of .locations";
    struct profile *profile = &l->profile;
    struct node callers = node_required(node, "callers");
    struct node leaves = node_required(node, "leaves");
    struct call_path path = {.depth = (uint32_t)node_length(&callers),
                             .leaf_count = node_length(&leaves)};

    if (node_length(&callers) >= MAX_STACK_DEPTH)
        node_fail(&callers, "a list of under 1,024 locations");
    path.callers = load_indices(l->arena, &callers, profile->locations.count, expected);
    path.thread = load_index(node_member(node, "thread"), profile->threads.count,
                             "the position of one of .threads");
    path.is_truncated = node_flag(node_member(node, "truncated"));
    path.leaves = arena_array(l->arena, path.leaf_count, sizeof(*path.leaves));
    for (size_t i = 0; path.leaves && i < path.leaf_count; i++) {
        struct node leaf = node_item(&leaves, i);

        if (node_length(&leaf) < 2)
            node_fail(&leaf, "a location and an amount");
        path.leaves[i].location =
            load_index(node_item(&leaf, 0), profile->locations.count, expected);
        path.leaves[i].weight =
            add_weight(l, node->parent, (uint64_t)node_count(node_item(&leaf, 1), 0));
        path.leaves[i].calls = (uint64_t)node_count(node_item(&leaf, 2), 0);
        if (!node_is_null(node_item(&leaf, 3)))
            path.leaves[i].slice =
                load_index(node_item(&leaf, 3), timeline_slices(&profile->timeline),
                           "a slice of the .timeline");
        path.leaves[i].samples = (uint64_t)node_count(node_item(&leaf, 4), 0);
        path.leaves[i].longest = (uint64_t)node_count(node_item(&leaf, 5), 0);
    }
    return path;
}

static void load_path(struct loader *l, const struct node *node)
{
    VEC_ADD(l->arena, &l->profile.paths, path_of(l, node));
}

static void load_other_path(struct loader *l, const struct node *node)
{
    uint32_t event = load_index(node_member(node, "event"), l->profile.other_events.count,
                                "the position of one of .other_events");

    if (!has_failed(l))
        VEC_ADD(l->arena, &l->profile.other_events.items[event].paths, path_of(l, node));
}

static void load_call_site(struct loader *l, const struct node *node)
{
    struct profile *profile = &l->profile;
    struct call_site site = {load_index(node_member(node, "thread"), profile->threads.count,
                                        "the position of one of .threads"),
                             load_optional_index(node_member(node, "location"),
                                                 profile->locations.count,
                                                 "the position of one of .locations"),
                             load_index(node_member(node, "function"), profile->functions.count,
                                        "the position of one of .functions"),
                             load_amount(node, "calls"), load_amount(node, "total")};
    uint64_t *amounts[] = {&site.outermost, &site.outermost_from_caller, &site.outermost_in_binary,
                           &site.innermost};

    for (size_t i = 0; i < ARRAY_SIZE(amounts); i++)
        *amounts[i] =
            (uint64_t)node_count(node_member(node, call_site_amount_names[i]), (int64_t)site.total);
    VEC_ADD(l->arena, &profile->call_sites, site);
}

/*
 * Returns a stack as a path, in which each function stands for the location of the same position.
 */
static struct call_path load_stack(struct loader *l, struct arena *arena, const struct node *node)
{
    struct node functions = node_required(node, "functions");
    size_t depth = node_length(&functions);
    uint64_t weight = add_weight(l, node->parent, load_amount(node, "value"));

    if (!depth || depth > MAX_STACK_DEPTH)
        node_fail(&functions, "a list of 1 to 1,024 functions");

    const uint32_t *frames = load_indices(arena, &functions, l->profile.functions.count,
                                          "the position of one of .functions");
    struct path_leaf *leaf = ARENA_NEW(arena, struct path_leaf);
    l->arena->failed |= arena->failed;
    if (has_failed(l) || !frames || !leaf || !depth)
        return (struct call_path){0};
    *leaf = (struct path_leaf){frames[depth - 1], .weight = weight};
    return (struct call_path){frames, (uint32_t)depth - 1, .leaves = leaf, .leaf_count = 1};
}

static void load_each(struct loader *l, const char *key,
                      void (*load)(struct loader *, const struct node *))
{
    struct array_cursor cursor = array_cursor_of(node_member(l->document, key));

    l->weight = 0;
    while (array_cursor_next(&cursor))
        load(l, &cursor.item);
}

static void check_amounts(struct loader *l, const struct function_amounts *amounts, const char *key)
{
    struct node array = node_member(l->document, key);

    for (size_t i = 0; amounts && !has_failed(l) && i < l->profile.functions.count; i++) {
        const struct function *function = &l->profile.functions.items[i];

        if (amounts[i].self != function->self || amounts[i].total != function->total)
            node_fail(&array, arena_printf(l->arena,
                                           "a list that adds up to the .self and .total of "
                                           ".functions[%zu]",
                                           i));
    }
}

/* Version 0.1.0 saved only stacks, which then become the paths. Otherwise they are just checked. */
static void load_stacks(struct loader *l, bool become_paths)
{
    struct array_cursor cursor = array_cursor_of(node_required(l->document, "stacks"));
    struct profile *profile = &l->profile;
    struct function_amounts *amounts =
        arena_array(l->arena, profile->functions.count, sizeof(*amounts));
    bool has_call_sites = !become_paths && !node_is_null(node_member(l->document, "call_sites"));

    l->weight = 0;
    while (array_cursor_next(&cursor)) {
        struct arena scratch = {0};
        struct call_path path = load_stack(l, become_paths ? l->arena : &scratch, &cursor.item);

        for (size_t i = 0; path.leaves && i <= path.depth; i++) {
            struct function_amounts *function = &amounts[path.callers[i]];

            function->self += i == path.depth ? path.leaves->weight : 0;
            function->total += function->last_path == cursor.count ? 0 : path.leaves->weight;
            function->last_path = cursor.count;
        }
        if (become_paths)
            VEC_ADD(l->arena, &profile->paths, path);
        arena_free(&scratch);
    }
    /* Call sites add what folding has left out of the stacks, and the paths are checked with them.
     */
    for (size_t i = 0; amounts && has_call_sites && i < profile->functions.count; i++)
        amounts[i].total = MAX(amounts[i].total, profile->functions.items[i].total);
    check_amounts(l, amounts, "stacks");
    if (!become_paths)
        return;
    profile->threads.count = profile->threads.capacity = 0;
    VEC_ADD(l->arena, &profile->threads, (struct profile_thread){0});
    for (uint32_t i = 0; i < profile->functions.count; i++)
        VEC_ADD(l->arena, &profile->locations, (struct location){i, NO_INDEX, 0, &nowhere, 1});
}

static void fail_member(const struct loader *l, const char *key, const char *expected)
{
    struct node member = node_member(l->document, key);

    node_fail(&member, expected);
}

/* `weight` is the sum of the stacks, which agree with the functions by now. */
static void check_totals(const struct loader *l, uint64_t weight)
{
    const struct profile *profile = &l->profile;
    struct number sum = number_whole(profile->event.number);
    uint64_t truncated = 0;
    uint64_t expected;

    VEC_FOR (path, &profile->paths)
        truncated += path->is_truncated ? path_weight(path) : 0;
    if (sum.is_real || (uint64_t)sum.integer != weight)
        fail_member(l, "sum", "a value that is the sum of the functions' .self");
    if (profile->truncated != truncated)
        fail_member(l, "truncated", "the sum of the truncated .paths");
    if (profile->period && profile->frequency)
        fail_member(l, "frequency", "null where there is a .period");
    if (profile->period && (__builtin_mul_overflow(profile->period, profile->samples, &expected) ||
                            expected != weight))
        fail_member(l, "samples", "the sum divided by the .period");
    if (profile->frequency && weight && !profile->samples)
        fail_member(l, "samples", "above 0 where the sum is");
}

static void check_threads(struct loader *l)
{
    struct node threads = node_member(l->document, "threads");
    uint64_t *weights = arena_array(l->arena, l->profile.threads.count, sizeof(*weights));

    if (!weights)
        return;
    VEC_FOR (path, &l->profile.paths)
        weights[path->thread] += path_weight(path);
    for (size_t i = 0; i < node_length(&threads); i++) {
        struct node thread = node_item(&threads, i);
        struct node value = node_member(&thread, "value");

        if ((uint64_t)node_count(value, (int64_t)weights[i]) != weights[i])
            node_fail(&value, "the sum of that thread's .paths");
    }
}

static void load_timeline(struct loader *l)
{
    struct node node = node_member(l->document, "timeline");
    struct timeline *timeline = &l->profile.timeline;

    if (node_is_null(node))
        return;
    fields_load(&node, profile_timeline_fields, timeline);
    if (timeline->from >= timeline->to || timeline->slice > INT64_MAX / MAX_SLICES / 10 ||
        !timeline_slices(timeline) || timeline_slices(timeline) > MAX_SLICES)
        node_fail(&node, "a stretch of 1 to 2,000 slices");
}

static void load_sources(struct loader *l)
{
    struct profile *profile = &l->profile;

    profile->sources = node_texts(node_member(l->document, "sources"));
    profile->source_checksums = node_texts(node_member(l->document, "source_checksums"));
    FIELDS_LOAD_ALL(node_member(l->document, "source_lines"), profile_line_fields,
                    &profile->source_lines);
    VEC_FOR (line, &profile->source_lines)
        if (line->source >= profile->sources.count)
            fail_member(l, "source_lines", "a list of lines of the .sources");
}

static profile_row_vec load_data(const struct node *object, const struct value *event)
{
    struct node array = node_member(object, "data");
    uint64_t rest = (uint64_t)number_whole(event->number).integer;
    profile_row_vec rows = {0};

    FIELDS_LOAD_ALL(array, row_fields, &rows);
    VEC_FOR (row, &rows) {
        bool is_whole = row->kind == ROW_DATA || row->kind == ROW_SYSCALL;
        bool is_part =
            row->kind == ROW_STACK || row->kind == ROW_ACCESS || row->kind == ROW_CACHE_LINE;

        if (!row->name || (is_part ? row == rows.items : !is_whole || row->self > rest))
            node_fail(&array, "a list of named data that adds up to no more than the .sum");
        rest -= is_part ? 0 : row->self;
    }
    return rows;
}

static void load_other_event(struct loader *l, const struct node *node)
{
    struct node sum = node_required(node, "sum");
    struct other_event other = {value_load(&sum)};

    fields_load(node, other_event_fields, &other);
    other.data = load_data(node, &other.event);
    VEC_ADD(l->arena, &l->profile.other_events, other);
}

static void load_other_events(struct loader *l)
{
    load_each(l, "other_events", load_other_event);
    load_each(l, "other_paths", load_other_path);
    VEC_FOR (other, &l->profile.other_events) {
        struct number sum = number_whole(other->event.number);
        uint64_t weight = 0;

        VEC_FOR (path, &other->paths)
            weight += has_failed(l) ? 0 : path_weight(path);
        if (sum.is_real || (uint64_t)sum.integer != weight)
            fail_member(l, "other_paths", "a list that adds up to each .sum of .other_events");
        other->event.number = number_of_count(weight);
    }
}

static void load_heap(struct loader *l)
{
    struct node node = node_member(l->document, "heap");
    struct heap_history *heap = &l->profile.heap;

    if (node_is_null(node))
        return;
    fields_load(&node, heap_history_fields, heap);

    struct node held = node_required(&node, "held");
    if (!heap->slice || node_length(&held) != heap->instructions / heap->slice + 1)
        node_fail(&held, "a list with an amount for each slice");
    for (size_t i = 0; i < node_length(&held); i++)
        VEC_ADD(l->arena, &heap->held, (uint64_t)node_count(node_item(&held, i), 0));
}

struct profile profile_load(const struct node *document)
{
    struct node sum = node_required(document, "sum");
    struct loader l = {document->reader->arena, document, .profile.event = value_load(&sum)};
    struct profile *profile = &l.profile;
    bool has_paths = !node_is_null(node_member(document, "paths"));

    profile->run = run_info_load(document);
    fields_load(document, profile_fields, profile);
    node_required(document, "functions");
    load_each(&l, "functions", load_function);
    load_stacks(&l, !has_paths);

    uint64_t weight = l.weight;
    if (has_paths) {
        FIELDS_LOAD_ALL(node_member(document, "binaries"), profile_binary_fields,
                        &profile->binaries);
        FIELDS_LOAD_ALL(node_member(document, "threads"), profile_thread_fields, &profile->threads);
        load_sources(&l);
        load_timeline(&l);
        profile->inlined_functions = node_texts(node_member(document, "inlined_functions"));
        load_each(&l, "locations", load_location);
        load_each(&l, "paths", load_path);
        load_other_events(&l);
        load_each(&l, "call_sites", load_call_site);
        load_heap(&l);
        profile->data = load_data(document, &profile->event);
    }
    if (has_paths && !has_failed(&l)) {
        check_amounts(&l, profile_amounts(l.arena, profile, NULL), "paths");
        check_threads(&l);
    }
    if (!has_failed(&l))
        check_totals(&l, weight);
    profile->event.number = number_of_count(weight);
    return l.profile;
}
