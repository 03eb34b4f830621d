#include "format/json.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "format/escape.h"

/*
 * jansson's tree of a result takes up to ten times the size of its text, and that of [{},{},...]
 * seventy times. A parse is given up as soon as the tree outgrows the text that has been read.
 */
enum { MAX_GROWTH = 14, TREE_ALLOWANCE = 16 << 20 };

static __thread bool ran_out;
static __thread size_t bytes_held; /* Only its changes mean anything. */

static void *watched_malloc(size_t size)
{
    void *memory = malloc(size);

    ran_out |= !memory;
    bytes_held += malloc_usable_size(memory);
    return memory;
}

static void watched_free(void *memory)
{
    bytes_held -= malloc_usable_size(memory);
    free(memory);
}

struct text_source {
    const char *text;
    size_t size, taken, held_before;
    bool has_outgrown;
};

static size_t take_text(void *buffer, size_t room, void *context)
{
    struct text_source *source = context;
    size_t length = MIN(room, source->size - source->taken);

    source->has_outgrown |=
        bytes_held - source->held_before > MAX_GROWTH * source->taken + TREE_ALLOWANCE;
    if (source->has_outgrown)
        return 0;
    memcpy(buffer, source->text + source->taken, length);
    source->taken += length;
    return length;
}

json_t *document_parse(const char *text, size_t size, size_t flags, json_error_t *fault)
{
    struct text_source source = {text, size, .held_before = bytes_held};

    json_set_alloc_funcs(watched_malloc, watched_free);

    json_t *document = json_load_callback(take_text, &source, flags, fault);

    /* jansson drops a character, and goes on, when it cannot grow the buffer for a token. */
    errno = 0;
    if (!ran_out && !source.has_outgrown)
        return document;
    json_decref(document);
    errno = ran_out ? ENOMEM : E2BIG;
    return NULL;
}

json_t *document_new(const char *kind)
{
    json_set_alloc_funcs(watched_malloc, watched_free);
    return json_pack("{si ss ss}", "format", FORMAT_VERSION, "kind", kind, "version",
                     HWCOUNT_VERSION);
}

void document_print(struct report_buffer *out, json_t *document, bool on_one_line)
{
    /* In ASCII, a C1 control in the user's text is harmless on a terminal too. */
    size_t flags = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15) | (on_one_line ? 0 : JSON_INDENT(2));

    out->arena->failed |= json_dumpf(document, out->stream, flags) < 0 || ran_out;
    report_blank(out);
    json_decref(document);
}

json_t *document_text(struct arena *arena, const char *text)
{
    return text ? json_string_nocheck(escape_to_utf8(arena, text)) : json_null();
}

json_t *document_texts(struct arena *arena, const string_vec *texts)
{
    json_t *array = json_array();

    VEC_FOR (text, texts)
        json_array_append_new(array, document_text(arena, *text));
    return array;
}

json_t *document_number(struct number number)
{
    return number.is_real ? json_real(number.real) : json_integer(number.integer);
}

json_t *document_interval(struct interval interval)
{
    return interval.is_known ? json_pack("[ff]", interval.low, interval.high) : json_null();
}

static json_t *adopt(json_t *object, const char *key, json_t *member)
{
    return json_object_set_new(object, key, member) == 0 ? member : NULL;
}

json_t *put_array(json_t *object, const char *key)
{
    return adopt(object, key, json_array());
}

json_t *put_object(json_t *object, const char *key)
{
    return adopt(object, key, json_object());
}

json_t *append_object(json_t *array)
{
    json_t *member = json_object();

    return json_array_append_new(array, member) == 0 ? member : NULL;
}
