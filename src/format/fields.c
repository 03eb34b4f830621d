#include "format/fields.h"

#include "base/text.h"
#include "format/csv.h"
#include "format/json.h"

static int64_t get_integer(enum field_type type, const void *member)
{
    if (type == FIELD_UNSIGNED)
        return *(const unsigned *)member;
    if (type == FIELD_LONG || type == FIELD_UNSIGNED_LONG)
        return *(const long *)member;
    return *(const long long *)member;
}

static void set_integer(enum field_type type, void *member, int64_t integer)
{
    if (type == FIELD_UNSIGNED)
        *(unsigned *)member = (unsigned)integer;
    else if (type == FIELD_LONG || type == FIELD_UNSIGNED_LONG)
        *(long *)member = (long)integer;
    else
        *(long long *)member = integer;
}

static struct field_value get_field(struct arena *arena, const struct field *field,
                                    const void *record)
{
    const void *member = (const char *)record + field->offset;

    if (field->compute)
        return field->compute(arena, record);
    if (field->known_offset && !*((const bool *)record + field->known_offset - 1))
        return (struct field_value){0};
    if (field->type == FIELD_TEXT)
        return field_value_of_text(*(const char *const *)member);
    if (field->type == FIELD_TEXTS)
        return (struct field_value){.kind = VALUE_TEXTS, .texts = member};
    if (field->type == FIELD_FLAG)
        return (struct field_value){.kind = VALUE_FLAG, .flag = *(const bool *)member};

    if (field->type == FIELD_REAL)
        return (struct field_value){.kind = VALUE_NUMBER,
                                    .number = number_of_real(*(const double *)member)};
    if (field->type == FIELD_NUMBER)
        return (struct field_value){.kind = VALUE_NUMBER, .number = *(const struct number *)member};

    int64_t integer = get_integer(field->type, member);
    if (field->choices)
        return field_value_of_text(field->choices[integer]);
    if ((field->is_null_at_zero && !integer) || (field->is_null_below_zero && integer < 0))
        return (struct field_value){0};
    return (struct field_value){.kind = VALUE_NUMBER, .number = number_of_count((uint64_t)integer)};
}

static bool is_empty(struct field_value value)
{
    return value.kind == VALUE_NULL || (value.kind == VALUE_FLAG && !value.flag) ||
           (value.kind == VALUE_TEXTS && !value.texts->count);
}

static json_t *to_json(struct arena *arena, struct field_value value)
{
    switch (value.kind) {
    case VALUE_TEXT:
        return document_text(arena, value.text);
    case VALUE_TEXTS:
        return document_texts(arena, value.texts);
    case VALUE_FLAG:
        return json_boolean(value.flag);
    case VALUE_NUMBER:
        return document_number(value.number);
    default:
        return json_null();
    }
}

void fields_put(struct arena *arena, json_t *object, const struct field *fields, const void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        struct field_value value = get_field(arena, field, record);

        if (!field->is_optional || !is_empty(value))
            put(object, field->key, to_json(arena, value));
    }
}

static void load_field(struct node node, const struct field *field, void *record)
{
    void *member = (char *)record + field->offset;

    if (field->known_offset && node_is_null(node))
        return;
    if (field->known_offset)
        *((bool *)record + field->known_offset - 1) = true;
    if (field->type == FIELD_TEXT)
        *(const char **)member = field->is_never_null ? node_name(node) : node_text(node);
    else if (field->type == FIELD_TEXTS)
        *(string_vec *)member = node_texts(node);
    else if (field->type == FIELD_FLAG)
        *(bool *)member = node_flag(node);
    else if (field->type == FIELD_REAL)
        *(double *)member = number_to_double(node_number(node));
    else if (field->type == FIELD_NUMBER)
        *(struct number *)member = node_number(node);
    else if (field->choices)
        set_integer(field->type, member, node_choice(node, field->choices, field->choice_count));
    else
        set_integer(field->type, member, node_count(node, field->is_null_below_zero ? -1 : 0));
}

void fields_load(const struct node *object, const struct field *fields, void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        if (field->compute)
            continue;
        if (field->is_required)
            load_field(node_required(object, field->key), field, record);
        else
            load_field(node_member(object, field->key), field, record);
    }
}

void fields_put_all(struct arena *arena, json_t *array, const struct field *fields,
                    const void *records, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        fields_put(arena, append_object(array), fields, (const char *)records + i * size);
}

void *fields_load_all(struct node array, const struct field *fields, size_t *count, size_t size)
{
    size_t length = node_length(&array);
    char *records = length ? arena_array(array.reader->arena, length, size) : NULL;

    *count = records ? length : 0;
    for (size_t i = 0; i < *count; i++) {
        struct node item = node_item(&array, i);

        fields_load(&item, fields, records + i * size);
    }
    return records;
}

void fields_csv(struct report_buffer *out, const struct field *fields, const char *keys,
                const void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        if (!name_in_list(field->key, keys))
            continue;

        struct field_value value = get_field(out->arena, field, record);
        if (value.kind == VALUE_NUMBER)
            csv_number(out, true, value.number);
        else
            csv_text(out, value.text);
    }
}
