/* Names from our own tables, with their masks and qualifiers. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "event/resolver.h"

struct builder {
    struct arena *arena;
    const struct db_event *event;
    const struct db_mask *masks;
    struct event_def *def;
    struct error *error;
    string_vec qualifier_names, qualifier_texts; /* The full name shows the last value of each. */
};

static bool is_named(const char *name, db_text first, db_text second)
{
    return name_equal(name, db_string(first)) || (second && name_equal(name, db_string(second)));
}

static void hint_masks(const struct builder *b, const char *typed, uint32_t which)
{
    string_vec names = {0};

    for (unsigned i = 0; i < b->event->masks.count; i++)
        if (which >> i & 1)
            VEC_ADD(b->arena, &names, db_string(b->masks[i].name));
    suggest_choices(b->arena, b->error, typed, "masks", &names);
}

static int choose_mask(struct builder *b, struct word name)
{
    unsigned i = 0;
    int rc;

    while (i < b->event->masks.count && !is_named(name.text, b->masks[i].name, b->masks[i].alias))
        i++;
    if (i == b->event->masks.count) {
        rc = ERROR_AT(b->error, name, "'%s' has no mask '%s'", b->def->name, name.text);
        if (!hint_modifiers(name.text, b->error))
            hint_masks(b, name.text, UINT32_MAX);
        return rc;
    }

    uint32_t clash = b->masks[i].excludes & b->def->masks;
    if (clash) {
        rc = ERROR_AT(b->error, name, "masks '%s' and '%s' exclude each other; choose one",
                      db_string(b->masks[__builtin_ctz(clash)].name), db_string(b->masks[i].name));
        hint_masks(b, "", b->masks[i].excludes | 1U << i);
        return rc;
    }
    b->def->masks |= 1U << i;
    return 0;
}

static int apply_masks(struct builder *b, const struct spec *spec)
{
    const char *chosen = NULL;

    VEC_FOR (field, &spec->fields) {
        int rc = choose_mask(b, *field);

        if (rc < 0)
            return rc;
    }
    for (unsigned i = 0; i < b->event->masks.count; i++) {
        const struct db_mask *mask = &b->masks[i];
        bool undecided = !(mask->siblings & b->def->masks);

        if (undecided && mask->is_required) {
            int rc = ERROR_AT(b->error, spec->name, "'%s' needs a mask for its %s", b->def->name,
                              db_string(mask->group));
            hint_masks(b, "", mask->siblings);
            return rc;
        }
        if (b->def->masks >> i & 1)
            chosen = arena_join(b->arena, chosen, "+", db_string(mask->name));
        else if (!undecided || !mask->is_default)
            continue;
        b->def->encoding.config |= mask->bits;
    }
    if (chosen)
        b->def->name = arena_printf(b->arena, "%s,mask=%s", b->def->name, chosen);
    return 0;
}

/* A choice is given by its name or by its number. */
static bool is_choice(const struct db_qualifier *row, const char *value)
{
    uint64_t number;

    return name_equal(value, db_string(row->choice)) ||
           (text_to_u64(value, &number) == 0 && number == db_bits_value(row->sets, row->field));
}

static int apply_row(struct builder *b, const struct db_qualifier *row,
                     const struct qualifier *given)
{
    const char *name = db_string(row->name);
    const char *shown = name;
    uint64_t bits = row->sets;

    if (row->takes_number) {
        uint64_t number;
        int rc = read_number(given->value, name, db_bits_value(row->field, row->field), &number,
                             b->error);
        if (rc < 0)
            return rc;
        bits |= number << __builtin_ctzll(row->field);
        shown = arena_printf(b->arena, "%s=%" PRIu64, name, number);
    } else if (row->choice) {
        shown = arena_printf(b->arena, "%s=%s", name, db_string(row->choice));
    } else if (given->value.text) {
        return ERROR_AT(b->error, given->value, "'%s' takes no value", name);
    }
    b->def->encoding.config = (b->def->encoding.config & ~row->field) | bits;
    if (row->refused)
        b->def->reason = reason_parse(b->arena, db_string(row->refused));
    size_t at = strings_intern(b->arena, &b->qualifier_names, name);
    if (at < b->qualifier_texts.count)
        b->qualifier_texts.items[at] = shown;
    else
        VEC_ADD(b->arena, &b->qualifier_texts, shown);
    return 0;
}

static int apply_qualifier(struct builder *b, const struct qualifier *given)
{
    const struct db_range ranges[] = {b->event->qualifiers, db_layout_of(b->event)->qualifiers};
    string_vec names = {0};
    string_vec choices = {0};
    int rc;

    for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
        DB_FOR (row, db_qualifiers, ranges[i]) {
            if (!is_named(given->key.text, row->name, row->alias))
                continue;
            if ((row->takes_number || row->choice) && !given->value.text)
                return ERROR_AT(b->error, given->key, "'%s' needs a value", given->key.text);
            if (!row->choice || is_choice(row, given->value.text))
                return apply_row(b, row, given);
            VEC_ADD(b->arena, &choices, db_string(row->choice));
        }
    }
    if (choices.count) {
        rc = ERROR_AT(b->error, given->value, "%s cannot be '%s'", given->key.text,
                      given->value.text);
        suggest_choices(b->arena, b->error, given->value.text, "choices", &choices);
        return rc;
    }

    VEC_ADD(b->arena, &names, "usr");
    VEC_ADD(b->arena, &names, "os");
    if (b->event->masks.count)
        VEC_ADD(b->arena, &names, "mask");
    for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
        DB_FOR (row, db_qualifiers, ranges[i])
            strings_intern(b->arena, &names, db_string(row->name));
    rc = ERROR_AT(b->error, given->key, "'%s' has no qualifier '%s'", db_string(b->event->name),
                  given->key.text);
    suggest_choices(b->arena, b->error, given->key.text, "qualifiers", &names);
    return rc;
}

/* A qualifier can set mask bits too, so this looks at the finished encoding. */
static void check_encoding(struct builder *b)
{
    struct event_def *def = b->def;

    DB_FOR (mask, db_masks, b->event->masks)
        if (mask->refused && (def->encoding.config & mask->bits) == mask->bits)
            def->reason = reason_parse(b->arena, db_string(mask->refused));
    def->has_encoding = !def->reason.cause;
    if (!def->reason.cause)
        def->reason = reason_parse(b->arena, db_string(b->event->unusable));

    DB_FOR (field, db_fields, db_layout_of(b->event)->fields)
        if (b->event->peak && name_equal(db_string(field->name), "threshold") &&
            db_bits_value(def->encoding.config, field->bits) >= b->event->peak)
            def->reason = reason_of(
                arena_printf(
                    b->arena,
                    "it counts at most %u a cycle, so it would never exceed this threshold",
                    b->event->peak),
                "choose a lower one");
}

/* perf's short names for caches are also Intel's names for events, as in L1D:REPLACEMENT. */
static bool is_makers_event(const struct db_event *event, const struct spec *spec)
{
    const struct db_layout *layout = db_layout_of(event);

    return layout && layout->type == PERF_TYPE_HW_CACHE && spec->fields.count &&
           !strpbrk(spec->name.text, "-_");
}

int resolve_builtin(struct machine *machine, const struct spec *spec, struct event_def *def,
                    struct error *error)
{
    const struct db_event *event = db_find(spec->name.text);

    if (!event || is_makers_event(event, spec))
        return NOT_MINE;

    struct builder b = {.arena = machine->arena,
                        .event = event,
                        .masks = &db_masks[event->masks.first],
                        .def = def,
                        .error = error};
    const struct db_layout *layout = db_layout_of(event);
    def->builtin = event;
    def->name = db_string(event->name);
    def->family = db_string(db_families[event->family].name);
    def->description = db_string(event->description);
    def->reason = reason_parse(machine->arena, db_string(event->refused));
    if (!layout || (!event->masks.count && spec->fields.count))
        return refuse_extras(spec, 0, error);

    def->encoding = (struct encoding){.type = layout->type, .config = event->config};
    int rc = apply_masks(&b, spec);
    if (rc < 0)
        return rc;
    VEC_FOR (qualifier, &spec->qualifiers)
        if ((rc = apply_qualifier(&b, qualifier)) < 0)
            return rc;
    VEC_FOR (text, &b.qualifier_texts)
        def->name = arena_join(b.arena, def->name, ",", *text);
    check_encoding(&b);
    return 0;
}
