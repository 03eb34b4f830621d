/*
 * A table that describes a struct's members once, for the JSON writer, the JSON reader and CSV.
 * A table ends with a zeroed row.
 */
#pragma once

#include <stddef.h>

#include "format/json_reader.h"
#include "format/report_buffer.h"

enum field_type {
    FIELD_TEXT,
    FIELD_TEXTS,
    FIELD_FLAG,
    FIELD_REAL,
    FIELD_NUMBER,
    FIELD_UNSIGNED,
    FIELD_LONG,
    FIELD_UNSIGNED_LONG,
    FIELD_LONG_LONG,
    FIELD_UNSIGNED_LONG_LONG,
};

/* One field of one record, in the terms that JSON and CSV share. Zeroed, it is null. */
struct field_value {
    enum { VALUE_NULL, VALUE_TEXT, VALUE_TEXTS, VALUE_FLAG, VALUE_NUMBER } kind;
    const char *text;
    const string_vec *texts;
    bool flag;
    struct number number;
};

struct field {
    const char *key;
    enum field_type type;
    size_t offset;

    size_t known_offset;        /* One more than the offset of a bool that is false for null. */
    const char *const *choices; /* The names of an enum's values, where NULL stands for null. */
    size_t choice_count;
    bool is_null_at_zero, is_null_below_zero;
    bool is_optional;   /* The writer leaves it out when it is null, false or empty. */
    bool is_required;   /* The reader refuses a document without it. It may still be null. */
    bool is_never_null; /* The reader refuses a text that is absent or null. */

    /* Computes a field that is no member. The reader leaves such a field to its caller. */
    struct field_value (*compute)(struct arena *arena, const void *record);
};

/* clang-format off */
#define FIELD(name, record, member) \
    .key = (name), .offset = offsetof(record, member), \
    .type = _Generic(((record *)NULL)->member, \
                     const char *: FIELD_TEXT, string_vec: FIELD_TEXTS, bool: FIELD_FLAG, \
                     double: FIELD_REAL, struct number: FIELD_NUMBER, \
                     unsigned: FIELD_UNSIGNED, long: FIELD_LONG, \
                     unsigned long: FIELD_UNSIGNED_LONG, long long: FIELD_LONG_LONG, \
                     unsigned long long: FIELD_UNSIGNED_LONG_LONG)
/* clang-format on */
#define KNOWN_IF(record, flag) .known_offset = offsetof(record, flag) + 1
#define CHOICES(names) .choices = (names), .choice_count = ARRAY_SIZE(names)

static inline struct field_value field_value_of_text(const char *text)
{
    return (struct field_value){.kind = text ? VALUE_TEXT : VALUE_NULL, .text = text};
}

/* Adds each field of `record` to a JSON object. */
void fields_put(struct arena *arena, json_t *object, const struct field *fields,
                const void *record);

/* Fills in `record`, which must be zeroed, from a JSON object. */
void fields_load(const struct node *object, const struct field *fields, void *record);

/* The same two for a VEC of records, and a JSON array of objects. */
#define FIELDS_PUT_ALL(arena, array, fields, vec)                                                  \
    fields_put_all(arena, array, fields, (vec)->items, (vec)->count, sizeof(*(vec)->items))
#define FIELDS_LOAD_ALL(node, fields, vec)                                                         \
    ((vec)->items = fields_load_all(node, fields, &(vec)->count, sizeof(*(vec)->items)))

void fields_put_all(struct arena *arena, json_t *array, const struct field *fields,
                    const void *records, size_t count, size_t size);
void *fields_load_all(struct node array, const struct field *fields, size_t *count, size_t size);

/* Writes a CSV cell for each field whose key is in the comma-separated `keys`, in table order. */
void fields_csv(struct report_buffer *out, const struct field *fields, const char *keys,
                const void *record);
