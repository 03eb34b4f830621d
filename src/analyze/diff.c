#include "analyze/diff.h"

#include <math.h>
#include <string.h>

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
                           const struct value *old, const struct value *new)
{
    if (old->reason.cause || new->reason.cause)
        return;
    if (old->source != new->source && old->source &&new->source)
        VEC_ADD(arena, &diff->warnings,
                arena_printf(arena, "the source of %s was %s, and is %s", name,
                             source_names[old->source], source_names[new->source]));
    if (old->scope != new->scope && old->scope &&new->scope)
        VEC_ADD(arena, &diff->warnings,
                arena_printf(arena, "the scope of %s was %s, and is %s", name,
                             scope_names[old->scope], scope_names[new->scope]));
    if (old->status == STATUS_SCALED || new->status == STATUS_SCALED)
        VEC_ADD(arena, &diff->warnings, arena_printf(arena, "%s is an estimate", name));
}

/* Either value is NULL if its side lacks the event. */
static void add_event(struct arena *arena, struct diff *diff, const char *prefix,
                      const struct value *old, const struct value *new)
{
    const struct value *either = new ? new : old;
    struct change change = {.name = arena_join(arena, prefix, ": ", either->name),
                            .unit = either->unit,
                            .has_before = old && !old->reason.cause,
                            .has_after = new && !new->reason.cause};

    if (change.has_before)
        change.before = old->number;
    if (change.has_after)
        change.after = new->number;
    if (old && new)
        warn_if_unlike(arena, diff, change.name, old, new);
    change.size = size_of(&change);
    VEC_ADD(arena, &diff->events, change);
}

static void add_events(struct arena *arena, struct diff *diff, const char *prefix,
                       const value_vec *old, const value_vec *new)
{
    VEC_FOR (value, new)
        add_event(arena, diff, prefix, values_find(old, value->name), value);
    VEC_FOR (value, old)
        if (!values_find(new, value->name))
            add_event(arena, diff, prefix, value, NULL);
}

/* The names of the events begin with `prefix`, unless that is NULL. */
static void add_counts(struct arena *arena, struct diff *diff, const char *prefix,
                       const struct result *old, const struct result *new)
{
    static const value_vec none = {0};

    add_events(arena, diff, prefix, &old->counts.values, &new->counts.values);
    VEC_FOR (region, &new->counts.regions) {
        const struct row *before = result_region(old, region->name);

        add_events(arena, diff, arena_join(arena, prefix, "/", region->name),
                   before ? &before->values : &none, &region->values);
    }
    VEC_FOR (region, &old->counts.regions)
        if (!result_region(new, region->name))
            add_events(arena, diff, arena_join(arena, prefix, "/", region->name), &region->values,
                       &none);
}

/* Adds the functions of diff->event, which is the first event that has them on both sides. */
static void add_functions(struct arena *arena, struct diff *diff, const char *prefix,
                          const struct result *old, const struct result *new)
{
    VEC_FOR (after, &new->counts.values) {
        const struct value *before = values_find(&old->counts.values, after->name);

        if (!before || !before->functions.count || !after->functions.count ||
            (diff->event && !name_equal(diff->event, after->name)))
            continue;

        change_vec changes = function_changes(arena, before, after);
        diff->has_functions = true;
        diff->event = after->name;
        VEC_FOR (change, &changes) {
            change->name = arena_join(arena, prefix, ": ", change->name);
            VEC_ADD(arena, &diff->functions, *change);
        }
        return;
    }
}

static void add_warnings(struct arena *arena, struct diff *diff, const struct result *old,
                         const struct result *new)
{
    string_vec warnings = {0};

    warn_of_other_conditions(arena, old, diff->old_file, new, &warnings);
    if (!texts_equal(inside_text(arena, &old->run), inside_text(arena, &new->run)))
        VEC_ADD(arena, &warnings, "the two were not counted inside the same functions");
    if (old->run.cache_model && new->run.cache_model &&
        strcmp(old->run.cache_model, new->run.cache_model) != 0)
        VEC_ADD(arena, &warnings, "the two have different cache models");
    if (result_status(old) || result_status(new))
        VEC_ADD(arena, &warnings,
                arena_printf(arena, "%s is of a run that failed",
                             result_status(old) ? diff->old_file : diff->new_file));
    VEC_FOR (warning, &old->run.warnings)
        VEC_ADD(arena, &warnings, arena_printf(arena, "in %s: %s", diff->old_file, *warning));
    VEC_FOR (warning, &new->run.warnings)
        VEC_ADD(arena, &warnings, arena_printf(arena, "in %s: %s", diff->new_file, *warning));
    VEC_FOR (warning, &warnings)
        strings_intern(arena, &diff->warnings, *warning);
}

void diff_results(struct arena *arena, const struct result *old, const struct result *new,
                  struct diff *diff)
{
    add_counts(arena, diff, NULL, old, new);
    if (result_has_time(old, TIME_ELAPSED) && result_has_time(new, TIME_ELAPSED)) {
        struct value before = result_time(old, TIME_ELAPSED);
        struct value after = result_time(new, TIME_ELAPSED);

        add_event(arena, diff, NULL, &before, &after);
    }
    add_functions(arena, diff, NULL, old, new);
    add_warnings(arena, diff, old, new);
    changes_sort(&diff->events);
}

void diff_suites(struct arena *arena, const struct suite_result *old,
                 const struct suite_result *new, struct diff *diff)
{
    static const struct result none = {0};
    struct map unmatched = {0}; /* From each old benchmark's name to its result, until matched. */

    VEC_FOR (benchmark, &old->benchmarks) {
        const struct result **slot = map_value(
            map_entry(arena, &unmatched, benchmark->name, strlen(benchmark->name), sizeof(void *)));

        if (slot)
            *slot = &benchmark->checked.result;
    }
    VEC_FOR (benchmark, &new->benchmarks) {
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

/* Returns the profile as a result with one value, which has each function's own count. */
static struct result result_of_profile(struct arena *arena, const struct profile *profile)
{
    struct result result = {.run = profile->run};
    struct value value = profile->event;

    memset(&value.functions, 0, sizeof(value.functions));
    VEC_FOR (function, &profile->functions)
        VEC_ADD(arena, &value.functions,
                (struct function_count){function->name, function->file, (int64_t)function->self});
    VEC_ADD(arena, &result.counts.values, value);
    return result;
}

/* Returns the event's name without its modifiers, whose effect shows as the value's scope. */
static const char *bare_name(struct arena *arena, const char *name)
{
    const char *colon = strrchr(name, ':');

    if (colon && text_made_of(colon + 1, "ukhpP"))
        return arena_copy(arena, name, (size_t)(colon - name));
    return name;
}

int diff_profiles(struct arena *arena, const struct profile *old, const struct profile *new,
                  struct diff *diff, struct error *error)
{
    struct result before = result_of_profile(arena, old);
    struct result after = result_of_profile(arena, new);
    bool are_times = unit_is_time(old->event.unit) && unit_is_time(new->event.unit);

    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (!name_equal(bare_name(arena, old->event.name), bare_name(arena, new->event.name))) {
        if (!are_times)
            return ERROR(error, EINVAL, "%s is a profile of %s, and %s is one of %s",
                         diff->old_file, old->event.name, diff->new_file, new->event.name);
        VEC_ADD(arena, &diff->warnings,
                arena_printf(arena, "%s is a profile of %s", diff->old_file, old->event.name));
    }
    if (old->event.reason.cause || new->event.reason.cause)
        return ERROR(error, ENODATA, "%s holds no counts",
                     old->event.reason.cause ? diff->old_file : diff->new_file);
    add_event(arena, diff, NULL, &old->event, &new->event);
    diff->has_functions = true;
    diff->event = new->event.name;
    diff->functions =
        function_changes(arena, before.counts.values.items, after.counts.values.items);
    if (!source_is_simulator(old->event.source) || !source_is_simulator(new->event.source))
        VEC_ADD(arena, &diff->warnings,
                "sampled figures are estimates, so a small change may be chance; "
                "record --simulate gives exact ones");
    if ((old->call_graph == CALLS_NONE) != (new->call_graph == CALLS_NONE))
        VEC_ADD(arena, &diff->warnings,
                "only one profile has callers, so their paths of calls do not match");
    add_warnings(arena, diff, &before, &after);
    return 0;
}
