#include "event/sysfs_alias.h"

#include <string.h>

int sysfs_apply_alias(const struct term_target *t, const char *name, const struct spec *spec,
                      struct word typed)
{
    const char *text = pmu_text(t->machine, t->pmu, "events", name, "");

    if (!text)
        return ERROR_AT(t->error, typed, "cannot read the event '%s': %s", name, strerror(errno));

    const char *scale = pmu_text(t->machine, t->pmu, "events", name, ".scale");
    t->def->description = text;
    t->def->unit = pmu_text(t->machine, t->pmu, "events", name, ".unit");
    if (scale && (text_to_double(scale, &t->def->scale) < 0 || t->def->scale <= 0))
        return ERROR_AT(t->error, typed, "the kernel gives '%s' a scale that is no number: '%s'",
                        name, scale);
    return terms_apply_definition(t, text, spec, typed);
}

void sysfs_describe(const struct spec *spec, struct event_def *def)
{
    def->name = spec->whole.text;
    def->family = "sysfs";
    def->description = "An event given by the terms of its PMU";
}

/* The kernel's own PMUs, such as software and tracepoint, each count a different kind of thing. */
static bool are_alike(const struct pmu *a, const struct pmu *b)
{
    bool is_kernels =
        (a->type < PERF_TYPE_MAX && !a->is_core) || (b->type < PERF_TYPE_MAX && !b->is_core);

    return a->is_core == b->is_core && a->is_cpu_wide == b->is_cpu_wide &&
           (!is_kernels || a->type == b->type);
}

int sysfs_add_unit(struct machine *machine, const struct spec *spec, const struct event_def *unit,
                   struct event_def *def, struct error *error)
{
    if (!def->has_encoding) {
        *def = *unit;
        def->pmu = NULL;
    } else {
        const struct pmu *first = def->instances.items[0].pmu;

        if (!are_alike(first, unit->pmu) || def->scale != unit->scale)
            return ERROR_AT(error, spec->name, "'%s' stands for unlike PMUs, %s and %s; name one",
                            spec->name.text, first->name, unit->pmu->name);
    }
    event_add_instance(machine, def, unit->pmu, unit->encoding);
    return 0;
}

int sysfs_on_missing_core(struct machine *machine, const struct spec *spec, struct event_def *def,
                          struct error *error)
{
    sysfs_describe(spec, def);
    def->encoding.type = PERF_TYPE_RAW;
    VEC_FOR (term, &spec->terms)
        if (name_equal(term->key.text, "name"))
            return term_apply(&(struct term_target){machine, NULL, &def->encoding, def, error},
                              term);
    return 0;
}

static int resolve_alias(struct machine *machine, const struct spec *spec, const pmu_vec *pmus,
                         struct event_def *def, struct error *error)
{
    if (spec->shape != SHAPE_NAME || !text_made_of(spec->name.text, TEXT_IDENTIFIER))
        return NOT_MINE;
    VEC_FOR (pmu, pmus) {
        struct event_def unit = {.modifiers = def->modifiers, .pmu = *pmu, .has_encoding = true};

        if (!*pmu || !pmu_text(machine, *pmu, "events", spec->name.text, ""))
            continue;
        sysfs_describe(spec, &unit);
        unit.name = spec->name.text;
        unit.encoding.type = (*pmu)->type;

        int rc =
            sysfs_apply_alias(&(struct term_target){machine, *pmu, &unit.encoding, &unit, error},
                              spec->name.text, spec, spec->name);
        if (rc < 0 || (rc = sysfs_add_unit(machine, spec, &unit, def, error)) < 0)
            return rc;
    }
    return def->has_encoding ? refuse_extras(spec, 0, error) : NOT_MINE;
}

int resolve_core_alias(struct machine *machine, const struct spec *spec, struct event_def *def,
                       struct error *error)
{
    pmu_vec cores = event_wanted_cores(machine, def);

    /* With masks it may be libpfm4's event of the same name, as in inst_retired:any. */
    return spec->fields.count ? NOT_MINE : resolve_alias(machine, spec, &cores, def, error);
}

int resolve_any_alias(struct machine *machine, const struct spec *spec, struct event_def *def,
                      struct error *error)
{
    const char *name = spec->name.text;
    int rc = def->pmu ? NOT_MINE : resolve_alias(machine, spec, pmu_list(machine), def, error);

    if (rc != NOT_MINE || pmu_cores(machine)->count ||
        !(name_equal(name, "slots") || name_starts_with(name, "topdown-")))
        return rc;
    return sysfs_on_missing_core(machine, spec, def, error);
}
