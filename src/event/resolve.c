#include <inttypes.h>
#include <string.h>

#include "event/catalog.h"
#include "event/native.h"
#include "event/resolvers.h"
#include "sys/kernel.h"

bool hint_modifiers(const char *field, struct error *error)
{
    if (!text_made_of(field, "ukhpgdUKHPGD"))
        return false;
    error_hint(error, "modifiers are u k h p G H D, in that case, once each, and come last "
                      "and together, as in :uk");
    return true;
}

int refuse_extras(const struct spec *spec, size_t first, struct error *error)
{
    if (spec->fields.count > first) {
        struct word field = spec->fields.items[first];
        int rc = ERROR_AT(error, field, "'%s' has no mask '%s'", spec->name.text, field.text);

        if (!hint_modifiers(field.text, error))
            error_hint(error, "it takes no masks, only the modifiers u k h p G H D");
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

int resolve_raw(struct machine *machine, const struct spec *spec, struct event_def *def,
                struct error *error)
{
    const char *name = spec->name.text;

    if (name_fold(*name) != 'r')
        return NOT_MINE;

    const char *digits = name + (name_starts_with(name, "r0x") ? 3 : 1);
    if (!text_made_of(digits, TEXT_DIGITS "abcdefABCDEF"))
        return NOT_MINE;
    if (text_to_u64(arena_printf(machine->arena, "0x%s", digits), &def->encoding.config) < 0)
        return ERROR_AT(error, spec->name, "a raw event has at most 16 hexadecimal digits");
    def->name = arena_printf(machine->arena, "r%" PRIx64, def->encoding.config);
    def->family = "raw";
    def->description = "A raw encoding, passed to this machine's CPU as it is";
    def->has_encoding = true;
    def->encoding.type = PERF_TYPE_RAW;
    return refuse_extras(spec, 0, error);
}

static int unknown_event(struct machine *machine, const struct spec *spec, struct event_def *def,
                         struct error *error)
{
    struct suggestions near = {.typed = spec->name.text};

    catalog_suggest(machine, &near);
    if (!suggest_is_typo(&near) && resolve_hidden_tracepoint(machine, spec, def, error) == 0)
        return 0;

    error_describe(error, spec->name, "unknown event '%s'", spec->name.text);
    if (!native_hint(machine, spec->name.text, suggest_is_typo(&near), error) &&
        !suggest_hint(&near, error))
        error_hint(error, "'hwcount list PATTERN' searches the names and descriptions");
    return -ENOENT;
}

static int resolve_by_shape(struct machine *machine, const struct spec *spec, struct event_def *def,
                            struct error *error)
{
    static resolver *const by_name[] = {resolve_builtin, resolve_raw, resolve_tracepoint,
                                        resolve_native};
    int rc = NOT_MINE;

    if (spec->shape == SHAPE_SYSFS)
        return resolve_sysfs(machine, spec, def, error);
    if (spec->shape == SHAPE_BREAKPOINT)
        return resolve_breakpoint(machine, spec, def, error);
    if (spec->shape == SHAPE_NATIVE)
        return resolve_native(machine, spec, def, error);
    for (size_t i = 0; i < ARRAY_SIZE(by_name) && rc == NOT_MINE; i++)
        rc = by_name[i](machine, spec, def, error);
    return rc == NOT_MINE ? unknown_event(machine, spec, def, error) : rc;
}

int event_resolve(struct machine *machine, const struct spec *spec, struct event_def *def,
                  struct error *error)
{
    *def = (struct event_def){.modifiers = spec->modifiers};

    int rc = resolve_by_shape(machine, spec, def, error);
    if (machine->arena->failed)
        return ERROR_NO_MEMORY(error);
    if (rc < 0)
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
