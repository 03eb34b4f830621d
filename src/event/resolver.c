/* The helpers that the resolvers share. */
#include "event/resolver.h"

#include <inttypes.h>

bool hint_modifiers(const char *field, struct error *error)
{
    if (!text_made_of(field, "ukhpgdUKHPGDISW"))
        return false;
    error_hint(error, "modifiers are " MODIFIER_LIST ", in that case, once each, and come last "
                      "and together, as in :uk");
    return true;
}

int refuse_extras(const struct spec *spec, size_t first, struct error *error)
{
    if (spec->fields.count > first) {
        struct word field = spec->fields.items[first];
        int rc = ERROR_AT(error, field, "'%s' has no mask '%s'", spec->name.text, field.text);

        if (!hint_modifiers(field.text, error))
            error_hint(error, "it takes no masks, only the modifiers " MODIFIER_LIST);
        return rc;
    }
    if (spec->qualifiers.count) {
        struct word key = spec->qualifiers.items[0].key;
        int rc = ERROR_AT(error, key, "'%s' has no qualifier '%s'", spec->name.text, key.text);

        error_hint(error, spec->shape == SHAPE_SYSFS ? "a PMU's terms go between the slashes"
                                                     : "it takes only usr and os");
        return rc;
    }
    return 0;
}

int read_number(struct word word, const char *what, uint64_t limit, uint64_t *value,
                struct error *error)
{
    if (text_to_u64(word.text, value) == 0 && *value <= limit)
        return 0;
    if (limit == UINT64_MAX)
        return ERROR_AT(error, word, "%s is a number of up to 64 bits, not '%s'", what, word.text);
    return ERROR_AT(error, word, "%s is a number from 0 to %" PRIu64 ", not '%s'", what, limit,
                    word.text);
}

const char *spec_native_name(struct arena *arena, const struct spec *spec)
{
    const char *name = spec->name.text;

    VEC_FOR (field, &spec->fields)
        name = arena_join(arena, name, ":", field->text);
    return name;
}

static char fold_native(char c)
{
    return (char)(c == '.' ? ':' : name_fold(c));
}

bool native_name_equal(const char *a, const char *b)
{
    for (; *a && fold_native(*a) == fold_native(*b); a++)
        b++;
    return *a == *b;
}

pmu_vec event_wanted_cores(struct machine *machine, const struct event_def *def)
{
    pmu_vec cores = {0};

    if (!def->pmu && pmu_cores(machine)->count)
        return *pmu_cores(machine);
    VEC_ADD(machine->arena, &cores, def->pmu);
    return cores;
}

void event_add_instance(struct machine *machine, struct event_def *def, const struct pmu *pmu,
                        struct encoding encoding)
{
    if (!def->has_encoding)
        def->encoding = encoding;
    def->has_encoding = true;
    VEC_ADD(machine->arena, &def->instances, (struct event_instance){pmu, encoding});
}
