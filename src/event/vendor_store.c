#include "event/vendor_store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "event/resolver.h"
#include "event/vendor_json.h"

struct vendor_store {
    struct vendor_files files;
    struct vendor_records own;
    struct vendor_records standard; /* Arm's architectural ones, which the CPU's own refer to. */
};

/* What a file holds, going by its name. The uncore's files are by far the largest. */
enum contents { CORE_EVENTS = 1, METRICS = 2, UNCORE_EVENTS = 4 };

static const char *nonempty(const char *variable)
{
    const char *value = secure_getenv(variable);

    return value && *value ? value : NULL;
}

const char *vendor_named_folder(const struct machine *machine)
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
    const char *folder = vendor_named_folder(machine);
    struct vendor_store *store = ARENA_NEW(arena, struct vendor_store);

    if (!store)
        return ERROR_NO_MEMORY(error);
    if (!folder)
        folder = cache_folder(arena);

    int rc = folder ? vendor_files_find(machine, folder, &store->files, error) : 0;
    if (rc < 0)
        return rc;
    VEC_FOR (path, &store->files.standard)
        if ((rc = vendor_json_read(arena, (struct vendor_file){.path = *path}, NULL,
                                   &store->standard, error)) < 0)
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

/* perf puts "tma_" before the names of Intel's top-down metrics, and users know them so. */
static vendor_metric_vec metrics_named(struct arena *arena, const vendor_metric_vec *all,
                                       const char *name)
{
    const char *short_name = name_starts_with(name, "tma_") ? name + strlen("tma_") : name;
    vendor_metric_vec metrics = {0};

    VEC_FOR (metric, all)
        if (name_equal((*metric)->is_tma ? short_name : name, (*metric)->name))
            VEC_ADD(arena, &metrics, *metric);
    return metrics;
}

/* A hybrid CPU's files hold metrics for kinds of core that may be switched off. */
static bool has_core(struct machine *machine, const char *pmu)
{
    VEC_FOR (core, pmu_cores(machine))
        if (name_equal(pmu, pmu_hybrid_name(machine, *core)))
            return true;
    return !pmu_cores(machine)->count && name_equal(pmu, pmu_hybrid_name(machine, NULL));
}

static void add_metric(struct machine *machine, struct vendor_metric *metric)
{
    struct vendor_store *store = machine->vendor_store;
    vendor_metric_vec standard =
        metrics_named(machine->arena, &store->standard.metrics, metric->name);

    /* Such an entry has only the core's own formula for one of the architecture's metrics. */
    if (standard.count && !metric->groups && !metric->unit) {
        struct vendor_metric own = *metric;

        *metric = *standard.items[0];
        metric->formula = own.formula;
        metric->path = own.path;
    }
    if (!metric->pmu || has_core(machine, metric->pmu))
        VEC_ADD(machine->arena, &store->own.metrics, metric);
}

static void add_event(struct arena *arena, struct vendor_store *store, struct vendor_event event)
{
    if (event.terms) {
        VEC_ADD(arena, &store->own.events, event);
        return;
    }

    /* The entry only names an event or a metric of the architecture. */
    vendor_event_vec events = events_named(arena, &store->standard.events, event.name);
    vendor_metric_vec metrics = metrics_named(arena, &store->standard.metrics, event.name);
    if (events.count && events.items[0].terms) {
        event.terms = events.items[0].terms;
        event.description = event.description ? event.description : events.items[0].description;
        VEC_ADD(arena, &store->own.events, event);
    } else if (metrics.count) {
        VEC_ADD(arena, &store->own.metrics, metrics.items[0]);
    }
}

static enum contents contents_of(const struct vendor_file *file)
{
    if (file->has_only_metrics)
        return METRICS;
    return strstr(strrchr(file->path, '/'), "uncore") ? UNCORE_EVENTS : CORE_EVENTS;
}

/* Loads the files with such contents. With a `name`, it loads only the first whose text has it. */
static int load(struct machine *machine, unsigned contents, const char *name, struct error *error)
{
    int rc = machine->vendor_store ? 0 : open_store(machine, error);

    if (rc < 0)
        return rc;
    VEC_FOR (file, &machine->vendor_store->files.own) {
        struct vendor_records records = {0};

        if (file->is_loaded || !(contents_of(file) & contents))
            continue;
        if ((rc = vendor_json_read(machine->arena, *file, name, &records, error)) < 0)
            return rc;
        file->is_loaded = rc > 0;
        VEC_FOR (event, &records.events)
            add_event(machine->arena, machine->vendor_store, *event);
        VEC_FOR (metric, &records.metrics)
            add_metric(machine, *metric);
        if (name && file->is_loaded)
            return 1;
    }
    return 0;
}

int vendor_find_events(struct machine *machine, const char *name, vendor_event_vec *events,
                       struct error *error)
{
    int rc = load(machine, CORE_EVENTS, NULL, error);

    if (rc < 0)
        return rc;
    do
        *events = events_named(machine->arena, &machine->vendor_store->own.events, name);
    while (!events->count && (rc = load(machine, UNCORE_EVENTS, name, error)) > 0);
    return rc < 0 ? rc : 0;
}

int vendor_load_metrics(struct machine *machine, const vendor_metric_vec **metrics,
                        struct error *error)
{
    int rc = load(machine, CORE_EVENTS | METRICS, NULL, error);

    if (rc < 0)
        return rc;
    *metrics = &machine->vendor_store->own.metrics;
    return 0;
}

int vendor_find_metrics(struct machine *machine, const char *name, vendor_metric_vec *metrics,
                        struct error *error)
{
    const vendor_metric_vec *all;
    int rc = vendor_load_metrics(machine, &all, error);

    if (rc < 0)
        return rc;
    do
        *metrics = metrics_named(machine->arena, all, name);
    while (!metrics->count && (rc = load(machine, UNCORE_EVENTS, name, error)) > 0);
    return rc < 0 ? rc : 0;
}

int vendor_load_all(struct machine *machine, const struct vendor_records **all, struct error *error)
{
    int rc = load(machine, CORE_EVENTS | METRICS | UNCORE_EVENTS, NULL, error);

    if (rc < 0)
        return rc;
    *all = &machine->vendor_store->own;
    return 0;
}

const char *vendor_files_lacking(struct machine *machine)
{
    const char *folder = vendor_named_folder(machine);

    if (!folder || !machine->vendor_store || machine->vendor_store->files.own.count)
        return NULL;
    return arena_printf(machine->arena,
                        "by its mapfile.csv, %s has no event files for this CPU, %s", folder,
                        vendor_cpu_name(machine));
}
