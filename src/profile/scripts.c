#include "profile/scripts.h"

#include <string.h>

#include "base/map.h"
#include "result/profile_calls.h"
#include "result/profile_functions.h"
#include "result/profile_paths.h"
#include "symbols/script_names.h"

struct keeper {
    struct arena *arena;
    struct arena scratch;
    struct profile kept;     /* Each of its functions has one location, at the same position. */
    struct map function_ids; /* From a name and a file to a position in `kept`, plus 1. */
    uint32_t *new_locations; /* For each old one. NO_INDEX if it is in no function of a script. */
    VEC(uint32_t) callers;
};

enum runtime profile_runtime(const struct profile *profile, uint64_t *amount)
{
    uint64_t amounts[RUNTIMES] = {0};
    enum runtime heaviest = RUNTIME_NONE;

    VEC_FOR (function, &profile->functions) {
        enum runtime runtime = runtime_of(function->file);

        amounts[runtime] += function->self;
        if (runtime && (!heaviest || amounts[runtime] > amounts[heaviest]))
            heaviest = runtime;
    }
    *amount = heaviest ? amounts[heaviest] : 0;
    return heaviest;
}

static struct script_function script_of(struct arena *arena, const struct function *function)
{
    bool is_generated = strncmp(function->file, "[jit ", strlen("[jit ")) == 0;

    return is_generated ? script_function_of(arena, function->name) : (struct script_function){0};
}

bool profile_names_scripts(const struct profile *profile)
{
    struct arena scratch = {0};
    bool has_names = profile->is_of_scripts;

    VEC_FOR (function, &profile->functions)
        has_names = has_names || script_of(&scratch, function).name;
    arena_free(&scratch);
    return has_names;
}

static uint32_t location_of(struct keeper *k, struct script_function script)
{
    static const struct place nowhere = {NO_INDEX, NO_INDEX, 0};
    const char *key = arena_join(&k->scratch, script.name, "\n", script.file);
    uint32_t *id =
        map_value(map_entry(&k->scratch, &k->function_ids, key, strlen(key), sizeof(*id)));
    const struct location location = {(uint32_t)k->kept.functions.count, NO_INDEX,
                                      .places = &nowhere, .place_count = 1};

    if (id && !*id && VEC_ADD(k->arena, &k->kept.locations, location) &&
        VEC_ADD(k->arena, &k->kept.functions,
                (struct function){.name = arena_keep(k->arena, script.name),
                                  .file = arena_keep(k->arena, script.file)}))
        *id = location.function + 1;
    return id ? *id - 1 : NO_INDEX;
}

static void find_locations(struct keeper *k, const struct profile *profile)
{
    uint32_t *of_function = arena_array(&k->scratch, profile->functions.count, sizeof(uint32_t));

    k->new_locations = arena_array(&k->scratch, profile->locations.count, sizeof(uint32_t));
    if (k->scratch.failed)
        return;
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct script_function script = script_of(&k->scratch, &profile->functions.items[i]);

        of_function[i] = script.name ? location_of(k, script) : NO_INDEX;
    }
    for (size_t i = 0; i < profile->locations.count; i++)
        k->new_locations[i] = of_function[profile->locations.items[i].function];
}

static void add_path(struct keeper *k, struct path_builder *builder, struct call_path path)
{
    k->callers.count = 0;
    for (size_t i = 0; i < path.depth; i++)
        if (k->new_locations[path.callers[i]] != NO_INDEX)
            VEC_ADD(&k->scratch, &k->callers, k->new_locations[path.callers[i]]);

    uint32_t depth = (uint32_t)k->callers.count;
    path.callers = k->callers.items;
    for (size_t i = 0; i < path.leaf_count; i++) {
        struct path_leaf leaf = path.leaves[i];

        path.depth = depth;
        leaf.location = k->new_locations[leaf.location];
        if (leaf.location == NO_INDEX) {
            leaf.calls = 0;
            leaf.location = depth ? path.callers[--path.depth]
                                  : location_of(k, (struct script_function){OUTSIDE_SCRIPTS, ""});
        }
        path_builder_add(builder, &path, leaf);
    }
}

static void keep_paths(struct keeper *k, call_path_vec *paths)
{
    struct path_builder builder = {.arena = k->arena};

    for (size_t i = 0; i < paths->count && !k->scratch.failed; i++)
        add_path(k, &builder, paths->items[i]);
    *paths = path_builder_finish(&builder);
}

/* Without callers, nothing tells for which function of the script the runtime was working. */
static void keep_other_events(struct keeper *k, const struct profile *profile)
{
    memset(&k->kept.other_events, 0, sizeof(k->kept.other_events));
    VEC_FOR (other, &profile->other_events) {
        struct other_event kept = *other;

        if (!kept.call_graph) {
            VEC_ADD(k->arena, &k->kept.run.warnings,
                    arena_printf(k->arena,
                                 "%s is left out, as --scripts needs callers, which only the first "
                                 "event has; record it by itself",
                                 kept.event.name));
            continue;
        }
        keep_paths(k, &kept.paths);
        VEC_ADD(k->arena, &k->kept.other_events, kept);
    }
}

static const char *why_no_scripts(struct arena *arena, const struct profile *profile)
{
    uint64_t amount;
    enum runtime runtime = profile_runtime(profile, &amount);

    if (!profile->call_graph)
        return "--scripts needs callers, which this profile lacks; record it with --scripts";
    if (!runtime || runtime == RUNTIME_DOTNET)
        return "--scripts found no Python, Node or Java in the profile";
    return arena_printf(arena, "--scripts found no functions of a script; %s",
                        runtime_remedy(runtime));
}

void profile_keep_scripts(struct arena *arena, struct profile *profile)
{
    struct keeper k = {.arena = arena, .kept = *profile};

    if (profile->is_of_scripts)
        return;
    if (!profile->call_graph || !profile_names_scripts(profile)) {
        strings_intern(arena, &profile->run.warnings, why_no_scripts(arena, profile));
        return;
    }
    memset(&k.kept.functions, 0, sizeof(k.kept.functions));
    memset(&k.kept.locations, 0, sizeof(k.kept.locations));
    k.kept.binaries.count = k.kept.inlined_functions.count = k.kept.source_lines.count = 0;
    k.kept.sources.count = k.kept.source_checksums.count = 0;
    k.kept.is_of_scripts = true;
    find_locations(&k, profile);
    keep_paths(&k, &k.kept.paths);
    keep_other_events(&k, profile);
    memset(&k.kept.call_sites, 0, sizeof(k.kept.call_sites));
    if (profile->call_sites.count && !k.scratch.failed && !arena->failed)
        k.kept.call_sites = profile_calls_of_paths(arena, &k.kept);
    arena->failed |= k.scratch.failed;
    arena_free(&k.scratch);
    if (arena->failed)
        return;
    *profile = k.kept;
    profile_sum_functions(arena, profile);
}
