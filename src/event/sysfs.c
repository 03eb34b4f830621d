/* Events that are written with slashes: pmu/event/, pmu/term=value,.../ and event/term=value/. */
#include "event/cpus.h"
#include "event/sysfs_alias.h"

static bool is_encoding_for(const struct event_def *def, const struct pmu *pmu,
                            struct encoding *encoding)
{
    VEC_FOR (instance, &def->instances) {
        if (instance->pmu == pmu) {
            *encoding = instance->encoding;
            return true;
        }
    }

    if (def->instances.count || !def->has_encoding || cpu_of_event(def))
        return false;
    if (pmu->is_core ? !event_is_on_cores(def)
                     : pmu->type != PERF_TYPE_SOFTWARE || def->encoding.type != PERF_TYPE_SOFTWARE)
        return false;
    *encoding = def->encoding;
    return true;
}

/* Takes any other name that the PMU can count between the slashes, as in cpu_core/cycles/. */
static int apply_other_name(const struct term_target *t, struct word name)
{
    struct event_def inner = {.pmu = t->pmu->is_core ? t->pmu : NULL};
    struct spec_list list = {0};

    if (spec_split(t->machine->arena, name, &list, t->error) < 0 || list.specs.count != 1 ||
        list.specs.items[0].shape != SHAPE_NAME)
        return NOT_MINE;

    int rc = resolve_name(t->machine, list.specs.items, &inner, t->error);
    if (rc != 0)
        return rc;
    if (!is_encoding_for(&inner, t->pmu, t->encoding))
        return NOT_MINE;
    if (t->encoding->type == PERF_TYPE_RAW)
        t->encoding->type = t->pmu->type;
    modifiers_merge(&t->def->modifiers, list.specs.items[0].modifiers);
    modifiers_merge(&t->def->modifiers, inner.modifiers);
    t->def->description = inner.description;
    t->def->reason = inner.reason;
    return 0;
}

/* The event goes first, so that the user's terms override its own wherever they stand. */
static int apply_terms(const struct term_target *t, const struct spec *spec)
{
    string_vec formats = pmu_names(t->machine, t->pmu, "format");
    string_vec aliases = pmu_names(t->machine, t->pmu, "events");
    const struct qualifier *event = NULL;
    int rc = 0;

    VEC_FOR (term, &spec->terms) {
        const char *alias = name_find(&aliases, term->key.text);

        if (term->value.text || name_find(&formats, term->key.text) ||
            (!alias && (event || term_is_common(term->key.text))))
            continue;
        if (event)
            return ERROR_AT(t->error, term->key, "only one event can stand between the slashes");
        rc = alias ? sysfs_apply_alias(t, alias, spec, term->key) : apply_other_name(t, term->key);
        if (rc < 0)
            return rc;
        if (rc != NOT_MINE)
            event = term;
    }
    VEC_FOR (term, &spec->terms)
        if (term != event && (rc = term_apply(t, term)) < 0)
            return rc;
    return 0;
}

static int resolve_on_pmu(struct machine *machine, const struct spec *spec, const struct pmu *pmu,
                          struct event_def *def, struct error *error)
{
    sysfs_describe(spec, def);
    def->pmu = pmu;
    def->has_encoding = true;
    def->encoding = (struct encoding){.type = pmu->type};
    def->is_kernel_only = pmu->type == PERF_TYPE_TRACEPOINT;
    /* Their config1 is a pointer, and an inherited uprobe makes the target's fork() fail. */
    if (name_in_list(pmu->name, "kprobe,uprobe"))
        def->reason = reason_of("a probe cannot be defined by terms",
                                "add it in tracefs, and count it as a tracepoint");
    return apply_terms(&(struct term_target){machine, pmu, &def->encoding, def, error}, spec);
}

/* A PMU that lacks the event is left out, unless all do. */
static int resolve_on_pmus(struct machine *machine, const struct spec *spec, const pmu_vec *pmus,
                           struct event_def *def, struct error *error)
{
    int failure = 0;

    if (pmus->count == 1)
        return resolve_on_pmu(machine, spec, pmus->items[0], def, error);
    VEC_FOR (pmu, pmus) {
        struct event_def unit = {.modifiers = spec->modifiers};
        int rc = resolve_on_pmu(machine, spec, *pmu, &unit, error);

        if (rc < 0)
            failure = rc;
        else if ((rc = sysfs_add_unit(machine, spec, &unit, def, error)) < 0)
            return rc;
    }
    return def->has_encoding ? 0 : failure;
}

/* As in page-faults/period=1000/, where what comes before the slashes is no PMU. */
static int resolve_event_with_terms(struct machine *machine, const struct spec *spec,
                                    struct event_def *def, struct error *error)
{
    struct spec_list list = {0};
    int rc = spec_split(machine->arena, spec->name, &list, error);

    if (rc < 0 || list.specs.count != 1)
        return NOT_MINE;

    const struct spec *inner = list.specs.items;
    modifiers_merge(&def->modifiers, inner->modifiers);
    rc = resolve_name(machine, inner, def, error);
    if (rc == NOT_MINE)
        rc = resolve_hidden_tracepoint(machine, inner, def, error);
    return rc == 0 ? event_apply_terms(machine, &spec->terms, def, error) : rc;
}

static int unknown_pmu(struct machine *machine, const struct spec *spec, struct error *error)
{
    string_vec names = {0};
    int rc = ERROR_AT(error, spec->name, "this machine has no PMU '%s', and no event of that name",
                      spec->name.text);

    if (name_equal(spec->name.text, "tool")) {
        error_hint(error, "that PMU is perf's own: write duration_time, user_time or system_time");
        return rc;
    }
    VEC_FOR (pmu, pmu_list(machine))
        VEC_ADD(machine->arena, &names, (*pmu)->name);
    suggest_choices(machine->arena, error, spec->name.text, "PMUs here", &names);
    return rc;
}

int resolve_sysfs(struct machine *machine, const struct spec *spec, struct event_def *def,
                  struct error *error)
{
    pmu_vec pmus = pmu_matching(machine, spec->name.text);
    int rc = refuse_extras(spec, 0, error);

    if (rc < 0)
        return rc;
    if (pmus.count)
        return resolve_on_pmus(machine, spec, &pmus, def, error);
    if (!pmu_cores(machine)->count && name_in_list(spec->name.text, "cpu,cpu_core,cpu_atom"))
        return sysfs_on_missing_core(machine, spec, def, error);
    rc = resolve_event_with_terms(machine, spec, def, error);
    return rc == NOT_MINE ? unknown_pmu(machine, spec, error) : rc;
}
