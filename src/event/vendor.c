#include "event/vendor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "event/terms.h"
#include "event/vendor_json.h"
#include "event/vendor_text.h"

/* jansson reads some 50 MB a second, and Intel's largest files have 2.5 MB. */
enum { MAX_PARSED_WHOLE = 512 << 10 };

/* `list` resolves thousands of names, so all the events that it has read are kept for that. */
struct vendor_events {
    vendor_event_vec all;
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

static int read_file(struct arena *arena, struct vendor_file file, const char *name,
                     vendor_event_vec *events, struct error *error)
{
    size_t length;
    char *text;
    int rc = vendor_file_read(file.path, &text, &length, error);

    if (rc == 0 && (!name || vendor_text_holds(arena, text, name))) {
        if (name && length > MAX_PARSED_WHOLE)
            length = vendor_text_keep_only(arena, text, name);
        rc = vendor_json_parse(arena, file, text, length, name, events, error);
    }
    free(text);
    return rc;
}

static int fill_from_standard(struct arena *arena, const struct vendor_files *files,
                              const char *name, vendor_event_vec *events, struct error *error)
{
    vendor_event_vec standard = {0};
    size_t kept = 0;

    VEC_FOR (path, &files->standard) {
        int rc = read_file(arena, (struct vendor_file){*path, NULL}, name, &standard, error);

        if (rc < 0)
            return rc;
    }
    VEC_FOR (event, events) {
        for (size_t i = 0; i < standard.count && !event->terms; i++) {
            if (!name_equal(standard.items[i].name, event->name))
                continue;
            event->terms = standard.items[i].terms;
            if (!event->description)
                event->description = standard.items[i].description;
        }
        if (event->terms)
            events->items[kept++] = *event;
    }
    events->count = kept;
    return 0;
}

/* Collects the folder's events for this CPU: all of them, or those called `name`. */
static int read_folder(struct machine *machine, const char *folder, const char *name,
                       vendor_event_vec *events, struct error *error)
{
    struct vendor_files files = {0};
    int rc = folder ? vendor_files_find(machine, folder, &files, error) : 0;

    for (size_t i = 0; i < files.own.count && rc == 0; i++) {
        struct vendor_file file = files.own.items[i];

        /* These are by far the largest, and repeat no name of another file. */
        if (!(name && events->count && strstr(strrchr(file.path, '/'), "uncore")))
            rc = read_file(machine->arena, file, name, events, error);
    }
    if (rc == 0)
        rc = fill_from_standard(machine->arena, &files, name, events, error);
    return rc == -ENOENT ? -EINVAL : rc;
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

static int resolve_in(struct machine *machine, const char *folder, const struct spec *spec,
                      struct event_def *def, struct error *error)
{
    vendor_event_vec events = {0};
    const char *name = spec_native_name(machine->arena, spec);
    int rc = 0;

    if (!folder)
        return NOT_MINE;
    if (!machine->vendor_events)
        rc = read_folder(machine, folder, name, &events, error);
    else
        VEC_FOR (event, &machine->vendor_events->all)
            if (native_name_equal(name, event->name))
                VEC_ADD(machine->arena, &events, *event);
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
    return resolve_in(machine, named_folder(machine), spec, def, error);
}

int resolve_cached_vendor(struct machine *machine, const struct spec *spec, struct event_def *def,
                          struct error *error)
{
    if (named_folder(machine))
        return NOT_MINE;
    return resolve_in(machine, cache_folder(machine->arena), spec, def, error);
}

int vendor_catalog(struct machine *machine, catalog *entries, struct error *error)
{
    const char *folder =
        named_folder(machine) ? named_folder(machine) : cache_folder(machine->arena);
    vendor_event_vec events = {0};
    struct map seen = {0};
    int rc = read_folder(machine, folder, NULL, &events, error);

    for (size_t i = 0; i < events.count && rc == 0; i++) {
        const struct vendor_event *event = &events.items[i];
        size_t length = strlen(event->name);

        /* A name that holds these would be read as a list, or as masks. */
        if (strpbrk(event->name, ":=,") || map_find(&seen, event->name, length))
            continue;
        map_entry(machine->arena, &seen, event->name, length, 1);
        VEC_ADD(
            machine->arena, entries,
            (struct catalog_entry){.name = event->name,
                                   .family = "vendor",
                                   .description = event->description ? event->description : ""});
    }
    if (rc == 0 && folder) {
        machine->vendor_events = ARENA_NEW(machine->arena, struct vendor_events);
        if (machine->vendor_events)
            machine->vendor_events->all = events;
    }
    return rc;
}

bool vendor_hint(struct machine *machine, struct error *error)
{
    struct vendor_files files = {0};
    struct error ignored;

    if (!named_folder(machine) ||
        vendor_files_find(machine, named_folder(machine), &files, &ignored) < 0 || files.own.count)
        return false;
    error_hint(error, "%s has no event files for this CPU, %s", named_folder(machine),
               vendor_cpu_name(machine));
    return true;
}
