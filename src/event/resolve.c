#include "event/resolve.h"

#include <string.h>

#include "event/catalog.h"
#include "event/native.h"
#include "event/resolver.h"
#include "event/vendor_metrics.h"
#include "event/vendor_store.h"

/* Returns why a name that perf may take is no event here, or NULL if it is not one of those. */
static const char *why_perf_only(const char *name)
{
    const char *suffix = strrchr(name, '.');

    if (*name == '%')
        return "hwcount adds no probes: add it with 'perf probe', and name it without the %";
    if (suffix && (strcmp(suffix, ".o") == 0 || strcmp(suffix, ".c") == 0))
        return "hwcount loads no BPF programs";
    if (name_starts_with(name, "L2-load") || name_starts_with(name, "L2-store") ||
        name_starts_with(name, "L2-prefetch"))
        return "perf counts the last level under that name: write LLC- for it, or PAPI_L2_TCM for "
               "the misses in L2";
    if (name_equal(name, "slots") || name_starts_with(name, "topdown-"))
        return "this CPU's driver has no event of that name; -M topdown chooses the CPU's own";
    return NULL;
}

static int unknown_event(struct machine *machine, const struct spec *spec, struct event_def *def,
                         struct error *error)
{
    struct suggestions near = {.typed = spec->name.text};
    catalog vendors = {0};
    int rc = catalog_add_vendors(machine, &vendors, error);

    /* The name may be in the part of a damaged file that is lost. */
    if (rc < 0)
        return rc;
    VEC_FOR (entry, &vendors)
        suggest_consider(&near, entry->name);
    catalog_suggest(machine, &near);
    if (!suggest_is_typo(&near) && resolve_hidden_tracepoint(machine, spec, def, error) == 0)
        return 0;

    error_describe(error, spec->name, "unknown event '%s'", spec->name.text);
    if (why_perf_only(spec->name.text))
        error_hint(error, "%s", why_perf_only(spec->name.text));
    else if (vendor_files_lacking(machine))
        error_hint(error, "%s", vendor_files_lacking(machine));
    else if (!native_hint(machine, spec->name.text, suggest_is_typo(&near), error) &&
             !suggest_hint(&near, error))
        error_hint(error, "'hwcount list PATTERN' searches the names and descriptions");
    return -ENOENT;
}

/* hwcount spells its top-down nodes with dashes, and the vendors spell theirs with underscores. */
static bool prefers_vendor_metric(struct machine *machine, const struct spec *spec)
{
    const struct db_event *builtin = strchr(spec->name.text, '_') ? db_find(spec->name.text) : NULL;

    return spec->vendor_metric || (builtin && builtin->is_node && vendor_named_folder(machine));
}

static int resolve_by_shape(struct machine *machine, const struct spec *spec, struct event_def *def,
                            struct error *error)
{
    int rc;

    *def = (struct event_def){.modifiers = spec->modifiers};
    if (prefers_vendor_metric(machine, spec) &&
        (rc = resolve_vendor_metric(machine, spec, def, error)) != NOT_MINE)
        return rc;
    rc = (spec->shape == SHAPE_SYSFS ? resolve_sysfs : resolve_name)(machine, spec, def, error);
    if (rc == 0 || (rc < 0 && spec->shape != SHAPE_SYSFS))
        return rc;

    int as_metric = resolve_vendor_metric(machine, spec, def, error);
    return as_metric == NOT_MINE ? rc : as_metric;
}

/* A last field such as :S or :e is the event's own mask if it has one, and else perf's modifier. */
static int resolve_with_modifiers(struct machine *machine, const struct spec *spec,
                                  struct event_def *def, struct error *error)
{
    struct spec shorter = *spec;
    int rc = resolve_by_shape(machine, spec, def, error);

    if (rc != 0 && spec->fields.count &&
        modifiers_parse(spec->fields.items[spec->fields.count - 1].text, &shorter.modifiers)) {
        shorter.fields.count--;
        rc = resolve_by_shape(machine, &shorter, def, error);
    }
    return rc == NOT_MINE ? unknown_event(machine, &shorter, def, error) : rc;
}

static int refuse_modifier(const struct spec *spec, char letter, struct error *error)
{
    int rc = ERROR_AT(error, spec->whole, "hwcount does not take perf's modifier '%c'", letter);

    if (letter == 'b')
        error_hint(error, "it sums counts in a BPF program, and hwcount loads none; leave it out");
    else if (letter == 'R')
        error_hint(error, "it reports a retire latency, which is sampled and not counted");
    else
        error_hint(error,
                   "hwcount divides a group only where the kernel would refuse it; leave it out");
    return rc;
}

static int add_filter(const struct spec *spec, struct event_def *def, struct error *error)
{
    def->filter = spec->filter;
    if (def->encoding.type == PERF_TYPE_TRACEPOINT)
        return 0;

    int rc = ERROR_AT(error, spec->whole, "--filter is for tracepoints, and this is none");
    error_hint(error,
               "it applies to all the events of the -e before it; give others an -e of their own");
    return rc;
}

int event_resolve(struct machine *machine, const struct spec *spec, struct event_def *def,
                  struct error *error)
{
    int rc = resolve_with_modifiers(machine, spec, def, error);

    if (machine->arena->failed)
        return ERROR_NO_MEMORY(error);
    if (rc < 0)
        return rc;
    if (def->modifiers.refused)
        return refuse_modifier(spec, def->modifiers.refused, error);
    if (spec->filter && (rc = add_filter(spec, def, error)) < 0)
        return rc;

    /* software/config=3/ has the same traps as context-switches. */
    if (!def->builtin && def->has_encoding)
        def->builtin = db_find_encoding(def->encoding.type, def->encoding.config);
    if (def->builtin) {
        def->unit = db_string(def->builtin->unit);
        def->is_any_mode = def->builtin->is_any_mode;
        def->is_kernel_only = def->builtin->is_kernel_only;
    }
    return 0;
}

int event_resolve_operand(struct machine *machine, const struct spec *spec, const struct pmu *core,
                          struct event_def *def, struct error *error)
{
    *def = (struct event_def){.modifiers = spec->modifiers, .pmu = core};

    int rc = resolve_own_encoding(machine, spec, def, error);
    if (rc == NOT_MINE)
        rc = event_resolve(machine, spec, def, error);
    if (rc == 0 && core && event_is_on_cores(def))
        def->pmu = core;
    return rc;
}
