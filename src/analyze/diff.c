#include "analyze/diff.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyze/conditions.h"
#include "base/map.h"
#include "base/text.h"

/* Events have different units, so they are sorted by their change as a share of the old value. */
static double size_of(const struct change *change)
{
    double before = number_to_double(change->before);
    double after = number_to_double(change->after);

    if (!change->has_before || !change->has_after)
        return -1;
    if (before == after)
        return 0;
    return before == 0 ? INFINITY : fabs(after / before - 1);
}

static void warn_if_unlike(struct arena *arena, struct diff *diff, const char *name,
                           const struct value *older, const struct value *newer)
{
    if (older->reason.cause || newer->reason.cause)
        return;
    if (older->source != newer->source && older->source && newer->source)
        VEC_ADD(arena, &diff->warnings,
                arena_printf(arena, "the source of %s was %s, and is %s", name,
                             source_names[older->source], source_names[newer->source]));
    if (older->scope != newer->scope && older->scope && newer->scope)
        VEC_ADD(arena, &diff->warnings,
                arena_printf(arena, "the scope of %s was %s, and is %s", name,
                             scope_names[older->scope], scope_names[newer->scope]));
    if (older->status == STATUS_SCALED || newer->status == STATUS_SCALED)
        VEC_ADD(arena, &diff->warnings, arena_printf(arena, "%s is an estimate", name));
}

/* Either value is NULL if its side lacks the event. */
static void add_event(struct arena *arena, struct diff *diff, const char *prefix,
                      const struct value *older, const struct value *newer)
{
    const struct value *either = newer ? newer : older;
    struct change change = {.name = arena_join(arena, prefix, ": ", either->name),
                            .unit = either->unit,
                            .has_before = older && !older->reason.cause,
                            .has_after = newer && !newer->reason.cause};

    if (change.has_before)
        change.before = older->number;
    if (change.has_after)
        change.after = newer->number;
    if (older && newer)
        warn_if_unlike(arena, diff, change.name, older, newer);
    change.size = size_of(&change);
    VEC_ADD(arena, &diff->events, change);
}

static void add_events(struct arena *arena, struct diff *diff, const char *prefix,
                       const value_vec *older, const value_vec *newer)
{
    VEC_FOR (value, newer)
        add_event(arena, diff, prefix, values_find(older, value_key(arena, newer, value)), value);
    VEC_FOR (value, older)
        if (!values_find(newer, value_key(arena, older, value)))
            add_event(arena, diff, prefix, value, NULL);
}

/* The names of the events begin with `prefix`, unless that is NULL. */
static void add_counts(struct arena *arena, struct diff *diff, const char *prefix,
                       const struct result *older, const struct result *newer)
{
    static const value_vec none = {0};

    add_events(arena, diff, prefix, &older->counts.values, &newer->counts.values);
    VEC_FOR (region, &newer->counts.regions) {
        const struct row *before = result_region(older, region->name);

        add_events(arena, diff, arena_join(arena, prefix, "/", region->name),
                   before ? &before->values : &none, &region->values);
    }
    VEC_FOR (region, &older->counts.regions)
        if (!result_region(newer, region->name))
            add_events(arena, diff, arena_join(arena, prefix, "/", region->name), &region->values,
                       &none);
}

/* Adds the functions of diff->event, which is the first event that has them on both sides. */
static void add_functions(struct arena *arena, struct diff *diff, const char *prefix,
                          const struct result *older, const struct result *newer)
{
    VEC_FOR (after, &newer->counts.values) {
        const struct value *before = values_find(&older->counts.values, after->name);

        if (!before || !before->functions.count || !after->functions.count ||
            (diff->event && !name_equal(diff->event, after->name)))
            continue;

        change_vec changes = function_changes(arena, before, after);
        changes_warn_if_unnamed(arena, &changes, &diff->warnings);
        diff->has_functions = true;
        diff->event = after->name;
        VEC_FOR (change, &changes) {
            change->name = arena_join(arena, prefix, ": ", change->name);
            VEC_ADD(arena, &diff->functions, *change);
        }
        return;
    }
}

static void add_warnings(struct arena *arena, struct diff *diff, const struct result *older,
                         const struct result *newer)
{
    string_vec warnings = {0};

    warn_of_other_conditions(arena, older, diff->old_file, newer, &warnings);
    if (!texts_equal(inside_text(arena, &older->run), inside_text(arena, &newer->run)))
        VEC_ADD(arena, &warnings, "the two were not counted inside the same functions");
    if (older->run.cache_model && newer->run.cache_model &&
        strcmp(older->run.cache_model, newer->run.cache_model) != 0)
        VEC_ADD(arena, &warnings, "the two have different cache models");
    if (result_status(older) || result_status(newer))
        VEC_ADD(arena, &warnings,
                arena_printf(arena, "%s is of a run that failed",
                             result_status(older) ? diff->old_file : diff->new_file));
    VEC_FOR (warning, &older->run.warnings)
        VEC_ADD(arena, &warnings, arena_printf(arena, "in %s: %s", diff->old_file, *warning));
    VEC_FOR (warning, &newer->run.warnings)
        VEC_ADD(arena, &warnings, arena_printf(arena, "in %s: %s", diff->new_file, *warning));
    VEC_FOR (warning, &warnings)
        strings_intern(arena, &diff->warnings, *warning);
}

void diff_results(struct arena *arena, const struct result *older, const struct result *newer,
                  struct diff *diff)
{
    add_counts(arena, diff, NULL, older, newer);
    if (result_has_time(older, TIME_ELAPSED) && result_has_time(newer, TIME_ELAPSED)) {
        struct value before = result_time(older, TIME_ELAPSED);
        struct value after = result_time(newer, TIME_ELAPSED);

        add_event(arena, diff, NULL, &before, &after);
    }
    add_functions(arena, diff, NULL, older, newer);
    add_warnings(arena, diff, older, newer);
    changes_sort(&diff->events);
}

void diff_suites(struct arena *arena, const struct suite_result *older,
                 const struct suite_result *newer, struct diff *diff)
{
    static const struct result none = {0};
    struct map unmatched = {0}; /* From each old benchmark's name to its result, until matched. */

    VEC_FOR (benchmark, &older->benchmarks) {
        const struct result **slot = map_value(
            map_entry(arena, &unmatched, benchmark->name, strlen(benchmark->name), sizeof(void *)));

        if (slot)
            *slot = &benchmark->checked.result;
    }
    VEC_FOR (benchmark, &newer->benchmarks) {
        const struct result **slot = map_find(&unmatched, benchmark->name, strlen(benchmark->name));
        const struct result *before = slot && *slot ? *slot : &none;

        add_counts(arena, diff, benchmark->name, before, &benchmark->checked.result);
        add_functions(arena, diff, benchmark->name, before, &benchmark->checked.result);
        if (before->counts.values.count && benchmark->has_result)
            add_warnings(arena, diff, before, &benchmark->checked.result);
        if (slot)
            *slot = NULL;
    }
    VEC_FOR (entry, &unmatched.entries) {
        const struct result **slot = (*entry)->value;

        if (*slot)
            add_counts(arena, diff, (*entry)->key, *slot, &none);
    }
    changes_sort(&diff->events);
    changes_sort(&diff->functions);
}

/*
 * Returns the amounts of each name that builds share, under the first function that has it. A
 * function and its clone, such as f and f.part.0, are one, so a call between them adds to no total.
 */
static const struct function_amounts *amounts_by_name(struct arena *arena,
                                                      const struct profile *profile)
{
    uint32_t *first_of = arena_array(arena, profile->functions.count, sizeof(*first_of));
    struct profile merged = *profile;
    struct map firsts = {0};

    merged.locations.count = merged.locations.capacity = 0;
    for (uint32_t i = 0; first_of && i < profile->functions.count; i++) {
        const char *name = function_stable_name(arena, profile->functions.items[i].name);
        uint32_t *after = map_value(map_entry(arena, &firsts, name, strlen(name), sizeof(*after)));

        if (after && !*after)
            *after = i + 1;
        first_of[i] = after ? *after - 1 : i;
    }
    for (size_t i = 0; first_of && i < profile->locations.count; i++)
        VEC_ADD(arena, &merged.locations,
                (struct location){.function = first_of[profile->locations.items[i].function]});
    memset(&merged.call_sites, 0, sizeof(merged.call_sites));
    for (size_t i = 0; first_of && !arena->failed && i < profile->call_sites.count; i++) {
        struct call_site site = profile->call_sites.items[i];

        site.function = first_of[site.function];
        if (site.location == NO_INDEX ||
            merged.locations.items[site.location].function != site.function)
            VEC_ADD(arena, &merged.call_sites, site);
    }
    return arena->failed ? NULL : profile_amounts(arena, &merged, NULL);
}

/* Returns the profile as a result with one value, which has that measure of each function. */
static struct result result_of_profile(struct arena *arena, const struct profile *profile,
                                       enum profile_order measure)
{
    const struct function_amounts *amounts = amounts_by_name(arena, profile);
    struct result result = {.run = profile->run};
    struct value value = profile->event;

    memset(&value.functions, 0, sizeof(value.functions));
    if (measure == ORDER_CALLS)
        value.unit = NULL;
    for (size_t i = 0; amounts && i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        const uint64_t figures[ORDERS] = {function->self, amounts[i].total, function->calls};

        VEC_ADD(arena, &value.functions,
                (struct function_count){function->name, function->file, (int64_t)figures[measure]});
    }
    VEC_ADD(arena, &result.counts.values, value);
    return result;
}

/* Returns a value whose "functions" are the lines of the functions whose names are in `changed`. */
static struct value lines_of(struct arena *arena, const struct profile *profile,
                             const struct map *changed)
{
    struct value value = {.name = profile->event.name, .unit = profile->event.unit};

    VEC_FOR (function, &profile->functions) {
        const char *name = function_stable_name(arena, function->name);

        if (!map_find(changed, name, strlen(name)))
            continue;
        VEC_FOR (line, &function->lines)
            VEC_ADD(
                arena, &value.functions,
                (struct function_count){arena_printf(arena, "%s:%lld in %s", basename(line->file),
                                                     (long long)line->number, name),
                                        function->file, (int64_t)line->self});
    }
    return value;
}

static void warn_of_edits(struct arena *arena, const struct profile *older,
                          const struct profile *newer, struct diff *diff)
{
    struct map checksums = {0}; /* It has each old file's name, and that with its checksum. */

    for (size_t i = 0; i < MIN(older->source_checksums.count, older->sources.count); i++) {
        const char *name = basename(older->sources.items[i]);
        const char *key = arena_join(arena, name, "/", older->source_checksums.items[i]);

        map_entry(arena, &checksums, name, strlen(name), 1);
        map_entry(arena, &checksums, key, strlen(key), 1);
    }
    for (size_t i = 0; i < MIN(newer->source_checksums.count, newer->sources.count); i++) {
        const char *name = basename(newer->sources.items[i]);
        const char *key = arena_join(arena, name, "/", newer->source_checksums.items[i]);

        if (map_find(&checksums, name, strlen(name)) && !map_find(&checksums, key, strlen(key)))
            VEC_ADD(arena, &diff->warnings,
                    arena_printf(arena,
                                 "%s was edited, so a line that has moved appears twice: "
                                 "as a fall and as a rise",
                                 name));
    }
}

/* An edit moves every line below it, so the lines of unchanged functions are left out. */
static void add_lines(struct arena *arena, const struct profile *older, const struct profile *newer,
                      struct diff *diff)
{
    struct map changed = {0};

    VEC_FOR (change, &diff->functions)
        map_entry(arena, &changed, change->name, strlen(change->name), 1);

    struct value before = lines_of(arena, older, &changed);
    struct value after = lines_of(arena, newer, &changed);
    diff->lines = function_changes(arena, &before, &after);
    warn_of_edits(arena, older, newer, diff);
}

/* Returns the event's name without its modifiers, whose effect shows as the value's scope. */
static const char *bare_name(struct arena *arena, const char *name)
{
    const char *colon = strrchr(name, ':');

    if (colon && text_made_of(colon + 1, "ukhpP"))
        return arena_copy(arena, name, (size_t)(colon - name));
    return name;
}

int diff_profiles(struct arena *arena, const struct profile *older, const struct profile *newer,
                  bool has_lines, struct diff *diff, struct error *error)
{
    struct result before = result_of_profile(arena, older, diff->measure);
    struct result after = result_of_profile(arena, newer, diff->measure);
    bool are_times = unit_is_time(older->event.unit) && unit_is_time(newer->event.unit);

    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (!name_equal(bare_name(arena, older->event.name), bare_name(arena, newer->event.name))) {
        if (!are_times)
            return ERROR(error, EINVAL, "%s is a profile of %s, and %s is one of %s",
                         diff->old_file, older->event.name, diff->new_file, newer->event.name);
        VEC_ADD(arena, &diff->warnings,
                arena_printf(arena, "%s is a profile of %s", diff->old_file, older->event.name));
    }
    if (older->event.reason.cause || newer->event.reason.cause)
        return ERROR(error, ENODATA, "%s holds no counts",
                     older->event.reason.cause ? diff->old_file : diff->new_file);
    if (diff->measure == ORDER_TOTAL && (!older->call_graph || !newer->call_graph))
        return ERROR(error, ENODATA, "%s has no callers, and so no totals; record it with -g",
                     older->call_graph ? diff->new_file : diff->old_file);
    if (diff->measure == ORDER_CALLS &&
        (older->call_graph != CALLS_EXACT || newer->call_graph != CALLS_EXACT))
        return ERROR(error, ENODATA, "only 'record --simulate -g' counts calls");
    add_event(arena, diff, NULL, &older->event, &newer->event);
    diff->has_functions = true;
    diff->event = newer->event.name;
    diff->functions =
        function_changes(arena, before.counts.values.items, after.counts.values.items);
    changes_warn_if_unnamed(arena, &diff->functions, &diff->warnings);
    if (has_lines)
        add_lines(arena, older, newer, diff);
    if (older->is_off_cpu)
        VEC_ADD(arena, &diff->warnings,
                "waits vary from run to run, so a small change may be chance");
    else if (!source_is_simulator(older->event.source) || !source_is_simulator(newer->event.source))
        VEC_ADD(arena, &diff->warnings,
                "sampled figures are estimates, so a small change may be chance; "
                "record --simulate gives exact ones");
    if ((older->call_graph == CALLS_NONE) != (newer->call_graph == CALLS_NONE))
        VEC_ADD(arena, &diff->warnings,
                "only one profile has callers, so their paths of calls do not match");
    add_warnings(arena, diff, &before, &after);
    return 0;
}
