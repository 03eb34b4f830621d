/* Builds, prints and parses JSON documents, and notices when jansson runs out of memory. */
#pragma once

#include <jansson.h>

#include "format/report_buffer.h"
#include "result/statistics.h"

enum { FORMAT_VERSION = 1 };

/* Begins a document. Call it first: no later result of jansson's then needs checking. */
json_t *document_new(const char *kind);

/*
 * As json_loadb(). It returns NULL with errno set to ENOMEM if memory ran out at any point, and to
 * E2BIG if the text has far more values for its size than any document of hwcount's.
 */
json_t *document_parse(const char *text, size_t size, size_t flags, json_error_t *fault);

/* Prints the document and frees it. If memory ran out while it was built, the report fails. */
void document_print(struct report_buffer *out, json_t *document, bool on_one_line);

/* Each makes a JSON value. A NULL text and an unknown interval become null. */
json_t *document_text(struct arena *arena, const char *text);
json_t *document_texts(struct arena *arena, const string_vec *texts);
json_t *document_number(struct number number);
json_t *document_interval(struct interval interval);

static inline void document_append(json_t *array, json_t *value)
{
    json_array_append_new(array, value);
}

static inline void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static inline void put_text(struct arena *arena, json_t *object, const char *key, const char *text)
{
    put(object, key, document_text(arena, text));
}

static inline void put_count(json_t *object, const char *key, bool is_known, uint64_t count)
{
    put(object, key, is_known ? document_number(number_of_count(count)) : json_null());
}

/* Each returns the new member, which its parent owns; or NULL, on which the others do nothing. */
json_t *put_array(json_t *object, const char *key);
json_t *put_object(json_t *object, const char *key);
json_t *append_object(json_t *array);
