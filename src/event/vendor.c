#include "event/vendor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "event/terms.h"
#include "event/vendor_json.h"

/* What has been read from one folder. Each file is parsed at most once. */
struct vendor_store {
    struct vendor_files files;
    vendor_event_vec events, standard_events;
};

static const char *nonempty(const char *variable)
{
    const char *value = secure_getenv(variable);

    return value && *value ? value : NULL;
}

static const char *named_folder(const struct machine *machine)
{
    return machine->event_files ? machine->event_files : nonempty("HWCOUNT_EVENT_FILES");
}

/* Returns where pmu-tools keeps its downloads, or NULL if it has none. */
static const char *cache_folder(struct arena *arena)
{
    const char *folder = nonempty("CACHEDIR");

    if (!folder && nonempty("XDG_CACHE_HOME"))
        folder = arena_join(arena, nonempty("XDG_CACHE_HOME"), "/", "pmu-events");
    if (!folder && nonempty("HOME"))
        folder = arena_join(arena, nonempty("HOME"), "/", ".cache/pmu-events");
    return folder && access(arena_join(arena, folder, "/", "mapfile.csv"), R_OK) == 0 ? folder
                                                                                      : NULL;
}

static int open_store(struct machine *machine, struct error *error)
{
    struct arena *arena = machine->arena;

    if (machine->vendor_store)
        return 0;

    const char *folder = named_folder(machine) ? named_folder(machine) : cache_folder(arena);
    struct vendor_store *store = ARENA_NEW(arena, struct vendor_store);
    if (!store)
        return ERROR_NO_MEMORY(error);

    int rc = folder ? vendor_files_find(machine, folder, &store->files, error) : 0;
    if (rc < 0)
        return rc;
    VEC_FOR (path, &store->files.standard)
        if ((rc = vendor_json_read(arena, (struct vendor_file){.path = *path}, NULL,
                                   &store->standard_events, error)) < 0)
            return rc;
    machine->vendor_store = store;
    return 0;
}

static vendor_event_vec events_named(struct arena *arena, const vendor_event_vec *all,
                                     const char *name)
{
    vendor_event_vec events = {0};

    VEC_FOR (event, all)
        if (native_name_equal(name, event->name))
            VEC_ADD(arena, &events, *event);
    return events;
}

/* Adds the file's events to the store, unless its text lacks `name`. That may be NULL. */
static int load_file(struct arena *arena, struct vendor_store *store, struct vendor_file *file,
                     const char *name, struct error *error)
{
    vendor_event_vec events = {0};
    int rc = file->is_loaded ? 0 : vendor_json_read(arena, *file, name, &events, error);

    if (rc <= 0)
        return rc;
    file->is_loaded = true;
    VEC_FOR (event, &events) {
        vendor_event_vec standard = {0};

        if (!event->terms)
            standard = events_named(arena, &store->standard_events, event->name);
        VEC_FOR (each, &standard) {
            event->terms = each->terms;
            event->description = event->description ? event->description : each->description;
        }
        if (event->terms)
            VEC_ADD(arena, &store->events, *event);
    }
    return 0;
}

static bool is_uncore_file(const struct vendor_file *file)
{
    return strstr(strrchr(file->path, '/'), "uncore");
}

/* The uncore's files are by far the largest, so they are parsed only if they may hold the name. */
static int find_events(struct machine *machine, const char *name, vendor_event_vec *events,
                       struct error *error)
{
    struct arena *arena = machine->arena;
    int rc = open_store(machine, error);
    struct vendor_store *store = machine->vendor_store;

    if (rc < 0)
        return rc;
    VEC_FOR (file, &store->files.own)
        if (!is_uncore_file(file) && (rc = load_file(arena, store, file, NULL, error)) < 0)
            return rc;
    *events = events_named(arena, &store->events, name);
    VEC_FOR (file, &store->files.own) {
        if (events->count || file->is_loaded)
            continue;
        if ((rc = load_file(arena, store, file, name, error)) < 0)
            return rc;
        *events = events_named(arena, &store->events, name);
    }
    return 0;
}

static bool is_for_cores(const struct vendor_event *event)
{
    return !event->pmu || name_starts_with(event->pmu, "cpu_");
}

static pmu_vec pmus_of(struct machine *machine, const struct vendor_event *event,
                       const struct event_def *def)
{
    pmu_vec pmus = {0};

    if (!is_for_cores(event))
        return def->pmu ? pmus : pmu_matching(machine, event->pmu);

    pmu_vec cores = event_wanted_cores(machine, def);
    VEC_FOR (core, &cores) {
        /* The files of an Arm CPU are those of its first core, and do not hold for other kinds. */
        bool is_first = !*core || !(*core)->cpus.count || pmu_cores(machine)->count == 1 ||
                        ranges_contain(&(*core)->cpus, 0);

        if (event->pmu ? name_equal(event->pmu, pmu_hybrid_name(machine, *core)) : is_first)
            VEC_ADD(machine->arena, &pmus, *core);
    }
    return pmus;
}

static bool has_instance(const struct event_def *def, const struct pmu *pmu)
{
    VEC_FOR (instance, &def->instances)
        if (instance->pmu == pmu)
            return true;
    return false;
}

static void add_instances(struct machine *machine, const struct spec *spec,
                          const struct vendor_event *event, struct event_def *def)
{
    pmu_vec pmus = pmus_of(machine, event, def);

    VEC_FOR (pmu, &pmus) {
        struct encoding encoding = {.type = *pmu ? (*pmu)->type : PERF_TYPE_RAW};
        struct error failure;
        const struct term_target target = {machine, *pmu, &encoding, def, &failure};

        if (has_instance(def, *pmu))
            continue;
        if (event->unsupported)
            def->reason =
                reason_of(event->unsupported, "'hwcount list --family sysfs' may have it");
        else if (terms_apply_definition(&target, event->terms, spec, spec->name) < 0)
            def->reason = reason_of(arena_printf(machine->arena, "this kernel cannot take %s: %s",
                                                 event->terms, failure.message),
                                    "a newer kernel may");
        event_add_instance(machine, def, *pmu, encoding);
    }
}

static int resolve_vendor(struct machine *machine, const struct spec *spec, struct event_def *def,
                          struct error *error)
{
    vendor_event_vec events = {0};
    int rc = find_events(machine, spec_native_name(machine->arena, spec), &events, error);

    if (rc < 0 || !events.count)
        return rc < 0 ? rc : NOT_MINE;
    VEC_FOR (event, &events)
        add_instances(machine, spec, event, def);
    if (!def->has_encoding && def->pmu)
        return NOT_MINE;
    def->name = events.items[0].name;
    def->family = "vendor";
    def->description = events.items[0].description;
    if (!def->has_encoding)
        def->reason = reason_of(arena_printf(machine->arena, "the kernel has no PMU %s here",
                                             events.items[0].pmu ? events.items[0].pmu : "for it"),
                                "it takes bare metal and its driver module");
    if (def->reason.cause) {
        def->has_encoding = false;
        return 0;
    }
    return event_apply_terms(machine, &spec->qualifiers, def, error);
}

int resolve_named_vendor(struct machine *machine, const struct spec *spec, struct event_def *def,
                         struct error *error)
{
    return named_folder(machine) ? resolve_vendor(machine, spec, def, error) : NOT_MINE;
}

int resolve_cached_vendor(struct machine *machine, const struct spec *spec, struct event_def *def,
                          struct error *error)
{
    return named_folder(machine) ? NOT_MINE : resolve_vendor(machine, spec, def, error);
}

int vendor_catalog(struct machine *machine, catalog *entries, struct error *error)
{
    struct arena *arena = machine->arena;
    struct map seen = {0};
    int rc = open_store(machine, error);
    struct vendor_store *store = machine->vendor_store;

    if (rc < 0)
        return rc;
    VEC_FOR (file, &store->files.own)
        if ((rc = load_file(arena, store, file, NULL, error)) < 0)
            return rc;
    VEC_FOR (event, &store->events) {
        size_t length = strlen(event->name);

        /* A name that holds these would be read as a list, or as masks. */
        if (strpbrk(event->name, ":=,") || map_find(&seen, event->name, length))
            continue;
        map_entry(arena, &seen, event->name, length, 1);
        VEC_ADD(
            arena, entries,
            (struct catalog_entry){.name = event->name,
                                   .family = "vendor",
                                   .description = event->description ? event->description : ""});
    }
    return 0;
}

const char *vendor_files_lacking(struct machine *machine)
{
    if (!named_folder(machine) || !machine->vendor_store || machine->vendor_store->files.own.count)
        return NULL;
    return arena_printf(machine->arena,
                        "by its mapfile.csv, %s has no event files for this CPU, %s",
                        named_folder(machine), vendor_cpu_name(machine));
}
