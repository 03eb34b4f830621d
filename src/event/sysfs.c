/* Events that PMUs publish in sysfs: pmu/event/, pmu/term=value,.../, and an event's name alone. */
#include <string.h>

#include "event/cpus.h"
#include "event/terms.h"

/* Applies the definition, the scale and the unit that the PMU publishes for `name`. */
static int apply_alias(const struct term_target *t, const char *name, const struct spec *spec,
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
        rc = alias ? apply_alias(t, alias, spec, term->key) : apply_other_name(t, term->key);
        if (rc < 0)
            return rc;
        if (rc != NOT_MINE)
            event = term;
    }
    VEC_FOR (term, &spec->terms)
        if (term != event && (rc = term_apply_or_fail(t, term)) < 0)
            return rc;
    return 0;
}

static void describe(const struct spec *spec, struct event_def *def)
{
    def->name = spec->whole.text;
    def->family = "sysfs";
    def->description = "An event given by the terms of its PMU";
}

static int resolve_on_pmu(struct machine *machine, const struct spec *spec, const struct pmu *pmu,
                          struct event_def *def, struct error *error)
{
    describe(spec, def);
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

/* The kernel's own PMUs, such as software and tracepoint, each count a different kind of thing. */
static bool are_alike(const struct pmu *a, const struct pmu *b)
{
    bool is_kernels =
        (a->type < PERF_TYPE_MAX && !a->is_core) || (b->type < PERF_TYPE_MAX && !b->is_core);

    return a->is_core == b->is_core && a->is_cpu_wide == b->is_cpu_wide &&
           (!is_kernels || a->type == b->type);
}

/* The counts of several PMUs are summed, which needs them to be alike. */
static int add_unit(struct machine *machine, const struct spec *spec, const struct event_def *unit,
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
        else if ((rc = add_unit(machine, spec, &unit, def, error)) < 0)
            return rc;
    }
    return def->has_encoding ? 0 : failure;
}

static int apply_to_instances(struct machine *machine, const struct qualifier *term,
                              struct event_def *def, struct error *error)
{
    const pmu_vec *cores = pmu_cores(machine);
    struct term_target target = {machine, def->pmu, &def->encoding, def, error};

    if (!target.pmu && def->instances.count)
        target.pmu = def->instances.items[0].pmu;
    if (!target.pmu && def->encoding.type == PERF_TYPE_RAW && cores->count)
        target.pmu = cores->items[0];

    int rc = term_apply_or_fail(&target, term);
    for (size_t i = 0; i < def->instances.count && rc == 0; i++) {
        target.pmu = def->instances.items[i].pmu;
        target.encoding = &def->instances.items[i].encoding;
        rc = term_apply_or_fail(&target, term);
    }
    return rc;
}

int event_apply_terms(struct machine *machine, const qualifier_vec *terms, struct event_def *def,
                      struct error *error)
{
    VEC_FOR (term, terms) {
        int rc;

        /* The tables describe these events by their encodings, which must therefore stay. */
        if (def->builtin &&
            (name_starts_with(term->key.text, "config") || !term_is_common(term->key.text)))
            return ERROR_AT(error, term->key, "'%s' takes only the terms name, period and freq",
                            def->name);
        if ((rc = apply_to_instances(machine, term, def, error)) < 0)
            return rc;
    }
    return 0;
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
    if (inner->shape == SHAPE_BREAKPOINT)
        rc = resolve_breakpoint(machine, inner, def, error);
    else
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

/* The name is right and the machine is at fault, so the plan will say why it has no count. */
static int resolve_on_missing_core(struct machine *machine, const struct spec *spec,
                                   struct event_def *def, struct error *error)
{
    describe(spec, def);
    def->encoding.type = PERF_TYPE_RAW;
    VEC_FOR (term, &spec->terms)
        if (name_equal(term->key.text, "name"))
            return term_apply(&(struct term_target){machine, NULL, &def->encoding, def, error},
                              term);
    return 0;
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
        return resolve_on_missing_core(machine, spec, def, error);
    rc = resolve_event_with_terms(machine, spec, def, error);
    return rc == NOT_MINE ? unknown_pmu(machine, spec, error) : rc;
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
        describe(spec, &unit);
        unit.name = spec->name.text;
        unit.encoding.type = (*pmu)->type;

        int rc = apply_alias(&(struct term_target){machine, *pmu, &unit.encoding, &unit, error},
                             spec->name.text, spec, spec->name);
        if (rc < 0 || (rc = add_unit(machine, spec, &unit, def, error)) < 0)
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
    return resolve_on_missing_core(machine, spec, def, error);
}
