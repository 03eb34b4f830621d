#include "event/catalog.h"

#include <fnmatch.h>
#include <string.h>

#include "event/cpus.h"
#include "event/native.h"
#include "event/vendor.h"
#include "event/vendor_metrics.h"
#include "sys/tracefs.h"

family_vec catalog_families(struct arena *arena)
{
    static const struct catalog_family found_here[] = {
        {"native", "This CPU's own events, as libpfm4 names them"},
        {"vendor", "This CPU's own events and metrics, from the files that --event-files names"},
        {"sysfs", "Events that the kernel's PMUs publish"},
        {"tracepoint", "Tracepoints in the kernel"},
    };
    family_vec families = {0};

    DB_FOR (family, db_families, db_all_families)
        VEC_ADD(arena, &families,
                (struct catalog_family){db_string(family->name), db_string(family->description)});
    for (size_t i = 0; i < ARRAY_SIZE(found_here); i++)
        VEC_ADD(arena, &families, found_here[i]);
    return families;
}

static void add_builtin(struct arena *arena, const char *family, catalog *entries)
{
    DB_FOR (event, db_events, db_all_events) {
        struct catalog_entry entry = {.name = db_string(event->name),
                                      .family = db_string(db_families[event->family].name),
                                      .description = db_string(event->description),
                                      .builtin = event};

        if (!name_equal(entry.family, family))
            continue;
        DB_FOR (mask, db_masks, event->masks)
            VEC_ADD(arena, &entry.masks,
                    (struct catalog_mask){db_string(mask->name), db_string(mask->description),
                                          db_string(mask->refused)});
        VEC_ADD(arena, entries, entry);
    }
}

static void add_sysfs(struct machine *machine, catalog *entries)
{
    struct arena *arena = machine->arena;
    const pmu_vec *pmus = pmu_list(machine);

    VEC_FOR (pmu, pmus) {
        string_vec names = pmu_names(machine, *pmu, "events");

        VEC_FOR (name, &names) {
            const char *text = pmu_text(machine, *pmu, "events", *name, "");
            const char *unit = pmu_text(machine, *pmu, "events", *name, ".unit");

            text = unit ? arena_join(arena, text, "; in ", unit) : text;
            text = (*pmu)->is_cpu_wide ? arena_join(arena, text, "; ", "CPU-wide") : text;
            VEC_ADD(
                arena, entries,
                (struct catalog_entry){.name = arena_printf(arena, "%s/%s/", (*pmu)->name, *name),
                                       .family = "sysfs",
                                       .description = text ? text : ""});
        }
    }
}

static int add_tracepoints(struct machine *machine, catalog *entries)
{
    const string_vec *subsystems;
    const string_vec *names;
    int rc = tracefs_names(machine, NULL, &subsystems);

    if (rc < 0)
        return rc;
    VEC_FOR (subsystem, subsystems) {
        /* ftrace's are formats of its own records, not events that can be counted. */
        if (strcmp(*subsystem, "ftrace") == 0 || tracefs_names(machine, *subsystem, &names) < 0)
            continue;
        VEC_FOR (name, names)
            VEC_ADD(machine->arena, entries,
                    (struct catalog_entry){
                        .name = arena_printf(machine->arena, "%s:%s", *subsystem, *name),
                        .family = "tracepoint",
                        .description = ""});
    }
    return 0;
}

/* Where libpfm4 does not know this CPU, hwcount's own tables may still have some of its events. */
static void add_own_encodings(struct machine *machine, catalog *entries)
{
    DB_FOR (row, db_encodings, db_all_encodings) {
        bool is_here = false;

        VEC_FOR (core, pmu_cores(machine))
            is_here |= cpu_is_among(machine, *core, row->cpus);
        if (is_here &&
            !(entries->count && entries->items[entries->count - 1].name == db_string(row->name)))
            VEC_ADD(machine->arena, entries,
                    (struct catalog_entry){
                        .name = db_string(row->name), .family = "native", .description = ""});
    }
}

static void add_native(struct machine *machine, bool with_masks, catalog *entries)
{
    native_catalog(machine, with_masks, entries);
    if (!native_core(machine))
        add_own_encodings(machine, entries);
}

int catalog_add_vendors(struct machine *machine, catalog *entries, struct error *error)
{
    int rc = vendor_catalog(machine, entries, error);

    return rc < 0 ? rc : vendor_metrics_catalog(machine, entries, NULL, error);
}

int catalog_add(struct machine *machine, const char *family, catalog *entries)
{
    if (strcmp(family, "tracepoint") == 0)
        return add_tracepoints(machine, entries);
    if (strcmp(family, "native") == 0)
        add_native(machine, true, entries);
    else if (strcmp(family, "vendor") == 0)
        catalog_add_vendors(machine, entries, &(struct error){0});
    else if (strcmp(family, "sysfs") == 0)
        add_sysfs(machine, entries);
    else
        add_builtin(machine->arena, family, entries);
    return 0;
}

static bool text_matches(struct arena *scratch, const char *text, const char *glob)
{
    return text && fnmatch(glob, name_folded(scratch, text), FNM_NOESCAPE) == 0;
}

static bool word_matches(struct arena *scratch, const struct catalog_entry *entry, const char *glob)
{
    if (text_matches(scratch, entry->name, glob) || text_matches(scratch, entry->description, glob))
        return true;
    VEC_FOR (mask, &entry->masks)
        if (text_matches(scratch, mask->name, glob) ||
            text_matches(scratch, mask->description, glob))
            return true;
    if (!entry->builtin)
        return entry->vendor_metric && text_matches(scratch, entry->vendor_metric->groups, glob);
    DB_FOR (fact, db_facts, entry->builtin->facts)
        if (text_matches(scratch, db_string(fact->value), glob))
            return true;
    return text_matches(scratch, db_string(entry->builtin->aliases), glob);
}

bool catalog_matches(struct arena *arena, const struct catalog_entry *entry, const char *pattern)
{
    struct arena scratch = {0};
    word_vec words = word_split(&scratch, word_of(name_folded(&scratch, pattern)), TEXT_SPACES);
    bool matches = true;

    VEC_FOR (word, &words)
        matches =
            matches && word_matches(&scratch, entry, arena_printf(&scratch, "*%s*", word->text));
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return matches;
}

void catalog_suggest(struct machine *machine, struct suggestions *near)
{
    catalog others = {0};
    const string_vec *subsystems;

    DB_FOR (event, db_events, db_all_events) {
        word_vec aliases = word_split(machine->arena, word_of(db_pool + event->aliases), ",");

        suggest_consider(near, db_string(event->name));
        VEC_FOR (alias, &aliases)
            suggest_consider(near, alias->text);
    }
    add_native(machine, false, &others);
    add_sysfs(machine, &others);
    VEC_FOR (entry, &others)
        suggest_consider(near, entry->name);
    if (tracefs_names(machine, NULL, &subsystems) == 0)
        VEC_FOR (subsystem, subsystems)
            suggest_consider(near, arena_printf(machine->arena, "%s:", *subsystem));
}
