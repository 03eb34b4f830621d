#include "analyze/conditions.h"

#include <math.h>
#include <string.h>

#include "analyze/comparison.h"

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
           (a->engine.cpu && b->engine.cpu && strcmp(a->engine.cpu, b->engine.cpu) != 0);
}

/*
 * Exact counts agree between engines to 0.01%, except in programs that read their own memory map,
 * for which the difference is some 10,000 instructions. Modelled counts depend on where each engine
 * lays out memory, which moved them by up to 4%, or by 1,000 misses of the TLB.
 */
double engine_tolerance(const struct result *old, const struct value *before,
                        const struct result *new)
{
    double count = fabs(number_to_double(before->number));
    double per_event = new->run.libraries.count &&count >= 1 ? 1 / count : 0;

    if (!engine_names_differ(&old->run, &new->run) || !source_is_simulator(before->source))
        return 0;
    if (before->source == SOURCE_MODELLED)
        return 0.1 + 2000 * per_event;
    return fmin(fmax(15000 * per_event, 0.01), 0.05);
}

static const char *engine_text(struct arena *arena, const struct run_info *run)
{
    const char *text = engine_name(run);

    if (run->engine.version)
        text = arena_join(arena, text, " ", run->engine.version);
    return run->engine.cpu ? arena_printf(arena, "%s (CPU: %s)", text, run->engine.cpu) : text;
}

static const char *engine_warning(struct arena *arena, const struct run_info *old,
                                  const char *old_name, const struct run_info *new)
{
    bool versions_differ =
        old->engine.version &&
        new->engine.version &&strcmp(old->engine.version, new->engine.version) != 0;

    if (!engines_differ(old, new) && !versions_differ)
        return NULL;
    return arena_printf(arena, "the engine is %s, and that of %s was %s", engine_text(arena, new),
                        old_name, engine_text(arena, old));
}

static const char *environment_warning(struct arena *arena, const struct run_info *old,
                                       const char *old_name, const struct run_info *new)
{
    if (old->is_stable != new->is_stable)
        return arena_printf(arena, "the environment differs: %s was measured %s --stable", old_name,
                            old->is_stable ? "with" : "without");
    if (!lists_equal(&old->environment, &new->environment))
        return arena_printf(arena, "the environment differs: %s had other --env options", old_name);
    if (new->is_stable || !old->environment_digest || !new->environment_digest ||
        strcmp(old->environment_digest, new->environment_digest) == 0)
        return NULL;
    return arena_printf(arena,
                        "the environment is not that of %s, and each variable costs start-up work; "
                        "a baseline made with --stable does not depend on it",
                        old_name);
}

static const struct library *find_library(const struct run_info *run, const char *name)
{
    VEC_FOR (library, &run->libraries)
        if (strcmp(library->name, name) == 0)
            return library;
    return NULL;
}

static const char *libraries_warning(struct arena *arena, const struct run_info *old,
                                     const char *old_name, const struct run_info *new)
{
    const char *list = NULL;

    if (!old->libraries.count || !new->libraries.count)
        return NULL;
    VEC_FOR (library, &new->libraries) {
        const struct library *before = find_library(old, library->name);

        if (!before || !texts_equal(before->id, library->id))
            list = arena_join(
                arena, list, ", ",
                arena_printf(arena, "%s is %s", library->name, before ? "another build" : "new"));
    }
    VEC_FOR (library, &old->libraries)
        if (!find_library(new, library->name))
            list = arena_join(arena, list, ", ", arena_printf(arena, "%s is gone", library->name));
    return list ? arena_printf(arena, "the libraries are not those of %s: %s", old_name, list)
                : NULL;
}

static void warn_of_values(struct arena *arena, const struct result *old, const char *old_name,
                           const struct result *new, string_vec *warnings)
{
    bool has_hardware = false;

    VEC_FOR (after, &new->counts.values) {
        const struct value *before = values_find(&old->counts.values, after->name);

        has_hardware |= after->source == SOURCE_HARDWARE;
        if (before && before->formula && after->formula &&
            strcmp(before->formula, after->formula) != 0)
            VEC_ADD(arena, warnings,
                    arena_printf(arena, "%s is counted as %s, and in %s as %s", after->name,
                                 after->formula, old_name, before->formula));
    }
    if (has_hardware && !texts_equal(old->run.cpu, new->run.cpu))
        VEC_ADD(arena, warnings,
                arena_printf(arena, "%s is from another kind of CPU: %s", old_name,
                             old->run.cpu ? old->run.cpu : "unknown"));
}

void warn_of_other_conditions(struct arena *arena, const struct result *old, const char *old_name,
                              const struct result *new, string_vec *warnings)
{
    const char *found[] = {engine_warning(arena, &old->run, old_name, &new->run),
                           environment_warning(arena, &old->run, old_name, &new->run),
                           libraries_warning(arena, &old->run, old_name, &new->run)};

    for (size_t i = 0; i < ARRAY_SIZE(found); i++)
        if (found[i])
            VEC_ADD(arena, warnings, found[i]);
    warn_of_values(arena, old, old_name, new, warnings);
}
