#include "analyze/conditions.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyze/comparison.h"
#include "sys/sim_protocol.h"

bool texts_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool lists_equal(const string_vec *a, const string_vec *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

string_vec names_not_in(struct arena *arena, const string_vec *names, const string_vec *others)
{
    struct map set = {0};
    string_vec rest = {0};

    VEC_FOR (other, others)
        map_entry(arena, &set, *other, strlen(*other), 1);
    VEC_FOR (name, names)
        if (!map_find(&set, *name, strlen(*name)))
            VEC_ADD(arena, &rest, *name);
    return rest;
}

const char *names_text(struct arena *arena, const string_vec *names)
{
    enum { ROOM = 700 };
    const char *text = NULL;
    size_t shown = 0;

    while (shown < names->count && (!text || strlen(text) < ROOM))
        text = arena_join(arena, text, ", ", names->items[shown++]);
    if (shown < names->count)
        return arena_printf(arena, "%s and %zu more", text, names->count - shown);
    return text;
}

const char *inside_text(struct arena *arena, const struct run_info *run)
{
    const char *text = NULL;

    VEC_FOR (function, &run->inside)
        text = arena_join(arena, text, ", ", function->name);
    return text;
}

/* Release 0.1.0 named no engine, and had only one. */
static const char *engine_name(const struct run_info *run)
{
    if (run->engine.name)
        return run->engine.name;
    return run->cache_model ? "valgrind" : NULL;
}

static bool engine_names_differ(const struct run_info *a, const struct run_info *b)
{
    return engine_name(a) && engine_name(b) && strcmp(engine_name(a), engine_name(b)) != 0;
}

bool engines_differ(const struct run_info *a, const struct run_info *b)
{
    return engine_names_differ(a, b) ||
           (a->engine.cpus && b->engine.cpus && a->engine.cpus != b->engine.cpus) ||
           (a->engine.cpu && b->engine.cpu && strcmp(a->engine.cpu, b->engine.cpu) != 0);
}

static bool sampling_differs(const struct run_info *a, const struct run_info *b,
                             const struct value *value)
{
    return a->engine.samples_time != b->engine.samples_time &&
           value_builtin(value) == db_find("sim-cycles");
}

/*
 * Exact counts agree between engines to 0.01%, except in programs that read their own memory map,
 * for which the difference is some 10,000 instructions. Modelled counts depend on where each engine
 * lays out memory, which moved them by up to 4%, or by 1,000 misses of the TLB. Sampling moved
 * sim-cycles by up to 3%, and other samples by up to 0.4%.
 */
double engine_tolerance(const struct result *older, const struct value *before,
                        const struct result *newer)
{
    double count = fabs(number_to_double(before->number));
    double per_event = newer->run.libraries.count && count >= 1 ? 1 / count : 0;

    if (sampling_differs(&older->run, &newer->run, before))
        return 0.03;
    if (older->run.engine.samples_time && value_builtin(before) == db_find("sim-cycles") &&
        count > SIM_CYCLES_BEFORE_SAMPLES)
        return 0.005;
    if (!engine_names_differ(&older->run, &newer->run) || !source_is_simulator(before->source))
        return 0;
    if (before->source == SOURCE_MODELLED)
        return 0.1 + 2000 * per_event;
    return MIN(MAX(15000 * per_event, 0.01), 0.05);
}

static const char *engine_text(struct arena *arena, const struct run_info *run)
{
    const char *text = engine_name(run);

    if (run->engine.version)
        text = arena_join(arena, text, " ", run->engine.version);
    if (run->engine.cpu && run->engine.cpus)
        return arena_printf(arena, "%s (CPU: %s, %u of them)", text, run->engine.cpu,
                            run->engine.cpus);
    return run->engine.cpu ? arena_printf(arena, "%s (CPU: %s)", text, run->engine.cpu) : text;
}

static const char *engine_warning(struct arena *arena, const struct run_info *older,
                                  const char *old_name, const struct run_info *newer)
{
    bool versions_differ = older->engine.version && newer->engine.version &&
                           strcmp(older->engine.version, newer->engine.version) != 0;

    if (!engines_differ(older, newer) && !versions_differ)
        return NULL;
    return arena_printf(arena, "the engine is %s, and that of %s was %s", engine_text(arena, newer),
                        old_name, engine_text(arena, older));
}

static const char *environment_warning(struct arena *arena, const struct run_info *older,
                                       const char *old_name, const struct run_info *newer)
{
    if (older->stability != newer->stability)
        return arena_printf(arena, "the level of --stable is %s, and that of %s was %s",
                            stability_names[newer->stability], old_name,
                            stability_names[older->stability]);
    if (!lists_equal(&older->environment, &newer->environment))
        return arena_printf(arena, "the environment differs: %s had other --env options", old_name);
    return NULL;
}

static const char *variables_warning(struct arena *arena, const struct run_info *older,
                                     const char *old_name, const struct run_info *newer)
{
    string_vec added = names_not_in(arena, &newer->variables, &older->variables);
    string_vec gone = names_not_in(arena, &older->variables, &newer->variables);
    const char *list = NULL;

    if (!older->variables.count || !newer->variables.count || older->stability != newer->stability)
        return NULL;
    if (added.count)
        list = arena_join(arena, "new", ": ", names_text(arena, &added));
    if (gone.count)
        list = arena_join(arena, list, "; ",
                          arena_join(arena, "gone", ": ", names_text(arena, &gone)));
    if (!list)
        return NULL;
    return arena_printf(arena, "the environment's variables are not those of %s (%s)", old_name,
                        list);
}

static const struct library *find_library(const struct run_info *run, const char *name)
{
    VEC_FOR (library, &run->libraries)
        if (strcmp(library->name, name) == 0)
            return library;
    return NULL;
}

static const char *libraries_warning(struct arena *arena, const struct run_info *older,
                                     const char *old_name, const struct run_info *newer)
{
    const char *list = NULL;

    if (!older->libraries.count || !newer->libraries.count)
        return NULL;
    VEC_FOR (library, &newer->libraries) {
        const struct library *before = find_library(older, library->name);

        if (!before || !texts_equal(before->id, library->id))
            list = arena_join(
                arena, list, ", ",
                arena_printf(arena, "%s is %s", library->name, before ? "another build" : "new"));
    }
    VEC_FOR (library, &older->libraries)
        if (!find_library(newer, library->name))
            list = arena_join(arena, list, ", ", arena_printf(arena, "%s is gone", library->name));
    return list ? arena_printf(arena, "the libraries are not those of %s: %s", old_name, list)
                : NULL;
}

static const char *timing_text(const struct run_info *run)
{
    return run->engine.samples_time ? "by samples" : "in full";
}

static void warn_of_values(struct arena *arena, const struct result *older, const char *old_name,
                           const struct result *newer, string_vec *warnings)
{
    bool has_hardware = false;

    VEC_FOR (after, &newer->counts.values) {
        const struct value *before = values_find(&older->counts.values, after->name);

        has_hardware |= after->source == SOURCE_HARDWARE;
        if (before && sampling_differs(&older->run, &newer->run, after))
            VEC_ADD(arena, warnings,
                    arena_printf(arena, "%s is timed %s, and in %s %s, which can move it by 3%%",
                                 after->name, timing_text(&newer->run), old_name,
                                 timing_text(&older->run)));
        if (before && before->formula && after->formula &&
            strcmp(before->formula, after->formula) != 0)
            VEC_ADD(arena, warnings,
                    arena_printf(arena, "%s is counted as %s, and in %s as %s", after->name,
                                 after->formula, old_name, before->formula));
    }
    if (has_hardware && !texts_equal(older->run.cpu, newer->run.cpu))
        VEC_ADD(arena, warnings,
                arena_printf(arena, "%s is from another kind of CPU: %s", old_name,
                             older->run.cpu ? older->run.cpu : "unknown"));
}

void warn_of_other_conditions(struct arena *arena, const struct result *older, const char *old_name,
                              const struct result *newer, string_vec *warnings)
{
    const char *found[] = {engine_warning(arena, &older->run, old_name, &newer->run),
                           environment_warning(arena, &older->run, old_name, &newer->run),
                           variables_warning(arena, &older->run, old_name, &newer->run),
                           libraries_warning(arena, &older->run, old_name, &newer->run)};

    for (size_t i = 0; i < ARRAY_SIZE(found); i++)
        if (found[i])
            VEC_ADD(arena, warnings, found[i]);
    warn_of_values(arena, older, old_name, newer, warnings);
}
