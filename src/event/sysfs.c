/* pmu/event/ and pmu/term=value,.../, from the files that the PMU publishes. */
#include <string.h>

#include "event/format.h"
#include "event/resolvers.h"
#include "sys/kernel.h"

struct builder {
    struct machine *machine;
    const struct spec *spec;
    const struct pmu *pmu;
    string_vec formats, events;
    struct event_def *def;
    struct error *error;
};

static int store(struct builder *b, const char *name, struct word key, struct word value)
{
    struct format format;
    uint64_t number = 1;

    if (format_find(b->machine, b->pmu, name, &format) < 0)
        return ERROR_AT(b->error, key, "hwcount cannot place the term '%s' of PMU '%s'", name,
                        b->pmu->name);
    if (value.text) {
        int rc = read_number(value, name, format_limit(format), &number, b->error);

        if (rc < 0)
            return rc;
    }
    format_store(format, &b->def->encoding, number);
    return 0;
}

static bool is_given(const struct spec *spec, const char *name)
{
    VEC_FOR (term, &spec->terms)
        if (name_equal(term->key.text, name))
            return true;
    return false;
}

static int read_scale(struct builder *b, const char *name, struct word key)
{
    const char *scale = pmu_text(b->machine, b->pmu, "events", name, ".scale");

    b->def->unit = pmu_text(b->machine, b->pmu, "events", name, ".unit");
    if (scale && (text_to_double(scale, &b->def->scale) < 0 || b->def->scale <= 0))
        return ERROR_AT(b->error, key, "the kernel gives '%s' a scale that is no number: '%s'",
                        name, scale);
    return 0;
}

/* An events file holds terms, in which "?" is a value that the user must give. */
static int apply_event(struct builder *b, const char *name, struct word key)
{
    struct arena *arena = b->machine->arena;
    const char *text = pmu_text(b->machine, b->pmu, "events", name, "");

    if (!text)
        return ERROR_AT(b->error, key, "cannot read the event '%s': %s", name, strerror(errno));
    b->def->description = text;
    for (const char *at = text; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        size_t equals = strcspn(at, "=,");
        const char *term = arena_copy(arena, at, equals);
        struct word value = key;
        int rc = 0;

        value.text =
            equals < length ? arena_copy(arena, at + equals + 1, length - equals - 1) : NULL;
        if (value.text && strcmp(value.text, "?") == 0) {
            if (!is_given(b->spec, term))
                return ERROR_AT(b->error, key, "'%s' needs a value for '%s': write %s/%s,%s=N/",
                                name, term, b->pmu->name, name, term);
        } else if (!name_in_list(term, "period,name")) {
            rc = store(b, term, key, value);
        }
        if (rc < 0)
            return rc;
        at += length;
    }
    return read_scale(b, name, key);
}

/* cpu_core/cycles/ and cpu/r01c4/: names that a core PMU understands without a file. */
static bool apply_core_name(struct builder *b, struct word name)
{
    const struct spec alone = {.name = name};
    const struct db_event *event = db_find(name.text);
    const struct db_layout *layout = event ? db_layout_of(event) : NULL;
    struct event_def raw = {0};

    if (layout && (layout->type == PERF_TYPE_HARDWARE || layout->type == PERF_TYPE_HW_CACHE)) {
        b->def->encoding = (struct encoding){.type = layout->type, .config = event->config};
        return true;
    }
    if (resolve_raw(b->machine, &alone, &raw, b->error) != 0)
        return false;
    b->def->encoding.config = raw.encoding.config;
    return true;
}

static int unknown_term(struct builder *b, struct word key)
{
    struct arena *arena = b->machine->arena;
    string_vec all = {0};
    int rc = ERROR_AT(b->error, key, "PMU '%s' has no event or term '%s'", b->pmu->name, key.text);

    VEC_FOR (name, &b->formats)
        VEC_ADD(arena, &all, *name);
    VEC_FOR (name, &b->events)
        VEC_ADD(arena, &all, *name);
    VEC_ADD(arena, &all, "config");
    suggest_choices(arena, b->error, key.text, "it has", &all);
    return rc;
}

/* The event goes first, so that the user's terms override its own wherever they stand. */
static int apply_terms(struct builder *b)
{
    const struct qualifier *event = NULL;
    int rc = 0;

    VEC_FOR (term, &b->spec->terms) {
        const char *name = name_find(&b->events, term->key.text);

        if (!name || term->value.text || name_find(&b->formats, term->key.text))
            continue;
        if (event)
            return ERROR_AT(b->error, term->key, "only one event can stand between the slashes");
        event = term;
        rc = apply_event(b, name, term->key);
        if (rc < 0)
            return rc;
    }
    for (size_t i = 0; i < b->spec->terms.count && rc == 0; i++) {
        const struct qualifier *term = &b->spec->terms.items[i];
        const char *name = name_find(&b->formats, term->key.text);

        if (term == event || name_equal(term->key.text, "name"))
            continue;
        if (name || name_in_list(term->key.text, "config,config1,config2"))
            rc = store(b, name ? name : term->key.text, term->key, term->value);
        else if (!b->pmu->is_core || b->spec->terms.count > 1 || term->value.text ||
                 !apply_core_name(b, term->key))
            rc = unknown_term(b, term->key);
    }
    return rc;
}

static int unknown_pmu(struct machine *machine, const struct spec *spec, struct event_def *def,
                       struct error *error)
{
    const pmu_vec *pmus = pmu_list(machine);
    string_vec names = {0};

    /* The name is right, and the machine is at fault: the plan says why. */
    if (!pmu_cores(machine)->count && name_in_list(spec->name.text, "cpu,cpu_core,cpu_atom")) {
        def->encoding.type = PERF_TYPE_RAW;
        return 0;
    }

    int rc = ERROR_AT(error, spec->name, "this machine has no PMU '%s'", spec->name.text);
    VEC_FOR (pmu, pmus)
        VEC_ADD(machine->arena, &names, (*pmu)->name);
    suggest_choices(machine->arena, error, spec->name.text, "PMUs here", &names);
    return rc;
}

int resolve_sysfs(struct machine *machine, const struct spec *spec, struct event_def *def,
                  struct error *error)
{
    const struct pmu *pmu = pmu_by_name(machine, spec->name.text);
    int rc = refuse_extras(spec, 0, error);

    def->name = spec->whole.text;
    def->family = "sysfs";
    def->description = "An event given by the terms of its PMU";
    if (rc < 0)
        return rc;
    if (!pmu)
        return unknown_pmu(machine, spec, def, error);

    struct builder b = {
        machine, spec, pmu, pmu_names(machine, pmu, "format"), pmu_names(machine, pmu, "events"),
        def,     error};
    def->pmu = pmu;
    def->has_encoding = true;
    def->encoding.type = pmu->type;
    def->is_kernel_only = pmu->type == PERF_TYPE_TRACEPOINT;
    /* Their config1 is a pointer, and an inherited uprobe makes the target's fork() fail. */
    if (name_in_list(pmu->name, "kprobe,uprobe"))
        def->reason = reason_of("a probe cannot be defined by terms",
                                "add it in tracefs, and count it as a tracepoint");
    return apply_terms(&b);
}
