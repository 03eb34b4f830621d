#include "event/terms.h"

#include <string.h>

#include "event/format.h"

#define ACCEPTED_TERMS "name,period,freq,config,config1,config2"

static const struct {
    const char *names, *why;
} refused_terms[] = {
    {"call-graph,stack-size,max-stack",
     "stacks are chosen for a whole profile, with 'hwcount record --call-graph'"},
    {"time,nr,overwrite,no-overwrite,branch_type,aux-output,aux-action,aux-sample-size,ratio-to-"
     "prev",
     "it shapes the samples in perf's own file, and changes no count; leave it out"},
    {"inherit,no-inherit", "all events follow the same tasks; use --no-inherit"},
    {"percore", "hwcount does not sum the threads of a core; use -a --per-cpu"},
    {"cpu", "all events are counted on the same CPUs; use -C"},
    {"metric-id", "it serves perf's own metrics; use name= or --metric"},
    {"config3,config4", "hwcount sets only config, config1 and config2"},
};

static const char *why_refused(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(refused_terms); i++)
        if (name_in_list(name, refused_terms[i].names))
            return refused_terms[i].why;
    return NULL;
}

bool term_is_common(const char *name)
{
    return name_in_list(name, ACCEPTED_TERMS) || why_refused(name);
}

static int store(const struct term_target *t, const char *name, struct word key, struct word value)
{
    struct format format;
    uint64_t number = 1;

    if (format_find(t->machine, t->pmu, name, &format) < 0)
        return ERROR_AT(t->error, key, "hwcount cannot place the term '%s' of PMU '%s'", name,
                        t->pmu ? t->pmu->name : "cpu");
    if (value.text) {
        int rc = read_number(value, name, format_limit(format), &number, t->error);

        if (rc < 0)
            return rc;
    }
    format_store(format, t->encoding, number);
    return 0;
}

static const char *unquoted(struct arena *arena, const char *text)
{
    size_t length = strlen(text);

    if (length > 2 && text[0] == '\'' && text[length - 1] == '\'')
        return arena_copy(arena, text + 1, length - 2);
    return text;
}

static int apply_common(const struct term_target *t, const struct qualifier *term)
{
    const char *key = term->key.text;

    if (why_refused(key)) {
        int rc = ERROR_AT(t->error, term->key, "hwcount does not take perf's term '%s'", key);

        error_hint(t->error, "%s", why_refused(key));
        return rc;
    }
    if (name_starts_with(key, "config"))
        return store(t, key, term->key, term->value);
    if (!term->value.text)
        return ERROR_AT(t->error, term->key, "'%s' needs a value", key);
    if (name_equal(key, "name")) {
        t->def->label = unquoted(t->machine->arena, term->value.text);
        return 0;
    }

    bool is_period = name_equal(key, "period");
    uint64_t *rate = is_period ? &t->def->period : &t->def->frequency;
    int rc = read_number(term->value, key, is_period ? INT64_MAX : INT32_MAX, rate, t->error);
    if (rc == 0 && !*rate)
        return ERROR_AT(t->error, term->value, "%s cannot be 0", key);
    return rc;
}

int term_apply(const struct term_target *t, const struct qualifier *term)
{
    struct arena *arena = t->machine->arena;
    const char *key = term->key.text;
    string_vec names = {0};
    int rc;

    /* A generic event's config is the kernel's number for it, which has no fields. */
    if (!type_is_generic(t->encoding->type) && (t->pmu || t->encoding->type == PERF_TYPE_RAW))
        names = format_names(t->machine, t->pmu);
    if (name_find(&names, key))
        return store(t, name_find(&names, key), term->key, term->value);
    if (term_is_common(key))
        return apply_common(t, term);
    if (!t->pmu || type_is_generic(t->encoding->type)) {
        rc = ERROR_AT(t->error, term->key, "this event has no term '%s'", key);
        error_hint(t->error, "it takes name=, period= and freq=");
        return rc;
    }

    string_vec events = pmu_names(t->machine, t->pmu, "events");
    VEC_FOR (name, &events)
        VEC_ADD(arena, &names, *name);
    VEC_ADD(arena, &names, "config");
    rc = ERROR_AT(t->error, term->key, "PMU '%s' has no event or term '%s'", t->pmu->name, key);
    suggest_choices(arena, t->error, key, "it has", &names);
    return rc;
}

static bool is_given(const struct spec *spec, const char *name)
{
    VEC_FOR (term, &spec->terms)
        if (name_equal(term->key.text, name))
            return true;
    return false;
}

int terms_apply_definition(const struct term_target *t, const char *definition,
                           const struct spec *spec, struct word name)
{
    struct arena *arena = t->machine->arena;
    word_vec terms = word_split(arena, word_of(definition), ",");

    VEC_FOR (each, &terms) {
        const char *equals = strchrnul(each->text, '=');
        const char *term = arena_copy(arena, each->text, (size_t)(equals - each->text));
        struct word value = {*equals ? equals + 1 : NULL, name.source, name.offset};
        bool is_open = strcmp(equals, "=?") == 0;
        int rc;

        if (is_open && !is_given(spec, term))
            return ERROR_AT(t->error, name, "'%s' needs a value for '%s': write %s/%s,%s=N/",
                            name.text, term, t->pmu ? t->pmu->name : "cpu", name.text, term);
        if (*term && !is_open && !name_in_list(term, "period,name") &&
            (rc = store(t, term, name, value)) < 0)
            return rc;
    }
    return 0;
}

static int apply_to_instances(struct machine *machine, const struct qualifier *term,
                              struct event_def *def, struct error *error)
{
    struct term_target target = {machine, format_pmu_of(machine, def), &def->encoding, def, error};
    int rc = term_apply(&target, term);

    for (size_t i = 0; i < def->instances.count && rc >= 0; i++) {
        target.pmu = def->instances.items[i].pmu;
        target.encoding = &def->instances.items[i].encoding;
        rc = term_apply(&target, term);
    }
    return rc;
}

int event_apply_terms(struct machine *machine, const qualifier_vec *terms, struct event_def *def,
                      struct error *error)
{
    VEC_FOR (term, terms) {
        /* The tables describe these events by their encodings, which must therefore stay. */
        if (def->builtin &&
            (name_starts_with(term->key.text, "config") || !term_is_common(term->key.text)))
            return ERROR_AT(error, term->key, "'%s' takes only the terms name, period and freq",
                            def->name);

        int rc = apply_to_instances(machine, term, def, error);
        if (rc < 0)
            return rc;
    }
    return 0;
}
