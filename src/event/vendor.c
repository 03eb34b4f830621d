#include "event/vendor.h"

#include <string.h>

#include "base/map.h"
#include "event/terms.h"
#include "event/vendor_store.h"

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
            def->reason = reason_of(event->unsupported,
                                    "a newer hwcount or 'hwcount list --family sysfs' may have it");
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
    int rc = vendor_find_events(machine, spec_native_name(machine->arena, spec), &events, error);

    if (rc < 0 || !events.count)
        return rc < 0 ? rc : NOT_MINE;
    VEC_FOR (event, &events)
        add_instances(machine, spec, event, def);
    if (!def->has_encoding && def->pmu)
        return NOT_MINE;
    def->name = events.items[0].name;
    def->family = "vendor";
    def->note = events.items[0].note;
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
    return vendor_named_folder(machine) ? resolve_vendor(machine, spec, def, error) : NOT_MINE;
}

int resolve_cached_vendor(struct machine *machine, const struct spec *spec, struct event_def *def,
                          struct error *error)
{
    return vendor_named_folder(machine) ? NOT_MINE : resolve_vendor(machine, spec, def, error);
}

int vendor_catalog(struct machine *machine, catalog *entries, struct error *error)
{
    struct arena *arena = machine->arena;
    struct map seen = {0};
    const struct vendor_records *all;
    int rc = vendor_load_all(machine, &all, error);

    if (rc < 0)
        return rc;
    VEC_FOR (event, &all->events) {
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
