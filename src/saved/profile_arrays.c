#include "saved/profile_arrays.h"

#include <string.h>

#include "base/string_buffer.h"
#include "base/text.h"
#include "format/json.h"

static const char *const keys[UNPARSED_ARRAYS] = {"functions", "stacks",      "locations",
                                                  "paths",     "other_paths", "call_sites"};

static int position_of(const char *key, size_t length)
{
    for (int i = 0; i < UNPARSED_ARRAYS; i++)
        if (strlen(keys[i]) == length && memcmp(keys[i], key, length) == 0)
            return i;
    return -1;
}

/* Returns the closing quote of the string that opens at `at`, or `end`. */
static const char *string_end(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at;
}

/*
 * Finds the arrays, and copies the rest of the first value to `rest`. Returns that value's end, or
 * NULL. jansson checks the syntax later.
 */
static const char *split(struct arena *arena, const char *text, const char *end,
                         struct unparsed_arrays *arrays, struct string_buffer *rest)
{
    const char *copied = text;
    size_t depth = 0;
    int key = -1;

    for (const char *at = text; at < end; at++) {
        if (*at == '"') {
            const char *start = at + 1;

            at = string_end(at, end);
            key = depth == 1 ? position_of(start, (size_t)(at - start)) : key;
        } else if (*at == '[' || *at == '{') {
            key = depth == 1 && *at == '{' ? -1 : key;
            if (depth++ != 1 || key < 0)
                continue;
            string_buffer_add(arena, rest, copied, (size_t)(at + 1 - copied));
            arrays->items[key].start = at + 1;
        } else if ((*at == ']' || *at == '}') && depth) {
            if (--depth == 1 && key >= 0)
                copied = arrays->items[key].end = at;
            if (depth)
                continue;
            if (copied != text)
                string_buffer_add(arena, rest, copied, (size_t)(at + 1 - copied));
            return at + 1;
        }
    }
    return NULL;
}

json_t *profile_parse_lazily(struct json_reader *reader, const char *text, size_t size,
                             size_t *length)
{
    struct unparsed_arrays arrays = {0};
    struct string_buffer rest = {0};
    struct arena scratch = {0};
    json_error_t fault;
    const char *end = split(&scratch, text, text + size, &arrays, &rest);
    json_t *document = end && rest.length && !scratch.failed
                           ? document_parse(rest.text, rest.length, JSON_REJECT_DUPLICATES, &fault)
                           : NULL;
    const char *kind = json_string_value(json_object_get(document, "kind"));
    struct unparsed_arrays *kept = kind && strcmp(kind, "record") == 0
                                       ? ARENA_NEW(reader->arena, struct unparsed_arrays)
                                       : NULL;

    arena_free(&scratch);
    reader->unparsed = kept;
    if (!kept) {
        json_decref(document);
        return NULL;
    }
    *kept = arrays;
    *length = (size_t)(end - text);
    return document;
}

struct array_cursor array_cursor_of(struct node array)
{
    const struct unparsed_arrays *unparsed = array.reader->unparsed;
    int key = position_of(array.key, strlen(array.key));
    struct array_cursor cursor = {.array = array};

    if (unparsed && key >= 0)
        cursor.rest = unparsed->items[key];
    return cursor;
}

static bool parse_next(struct array_cursor *c)
{
    json_error_t fault;

    c->rest.start += strspn(c->rest.start, TEXT_SPACES);
    if (c->rest.start >= c->rest.end)
        return false;
    c->item = (struct node){c->array.reader, NULL, &c->array, NULL, c->count};
    if (!c->count++ || *c->rest.start++ == ',')
        c->item.json = document_parse(c->rest.start, (size_t)(c->rest.end - c->rest.start),
                                      JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    if (!c->item.json) {
        c->array.reader->arena->failed |= errno == ENOMEM;
        c->item.json = json_null();
        node_fail(&c->item, "an object in valid JSON");
        return false;
    }
    c->rest.start += fault.position;
    return true;
}

bool array_cursor_next(struct array_cursor *c)
{
    struct json_reader *reader = c->array.reader;

    if (c->rest.start)
        json_decref(c->item.json);
    c->item.json = NULL;
    if (reader->has_failed || reader->arena->failed)
        return false;
    if (c->rest.start)
        return parse_next(c);
    if (c->count >= node_length(&c->array))
        return false;
    c->item = node_item(&c->array, c->count++);
    return true;
}
