#include "format/json_reader.h"

#include <string.h>

static const char *path_of(const struct node *node)
{
    struct arena *arena = node->reader->arena;

    if (!node->parent)
        return "";
    if (node->key)
        return arena_printf(arena, "%s.%s", path_of(node->parent), node->key);
    return arena_printf(arena, "%s[%zu]", path_of(node->parent), node->index);
}

void node_fail(const struct node *node, const char *expected)
{
    struct json_reader *reader = node->reader;

    if (!reader->has_failed)
        error_describe(reader->error, (struct word){0}, "%s: %s %s %s", reader->file, path_of(node),
                       node->json ? "must be" : "is missing; it must be", expected);
    reader->has_failed = true;
}

bool node_is_null(struct node node)
{
    return !node.json || json_is_null(node.json);
}

struct node node_member(const struct node *object, const char *key)
{
    if (!node_is_null(*object) && !json_is_object(object->json))
        node_fail(object, "an object");
    return (struct node){object->reader, json_object_get(object->json, key), object, key, 0};
}

struct node node_required(const struct node *object, const char *key)
{
    struct node member = node_member(object, key);

    if (!member.json)
        node_fail(&member, "there");
    return member;
}

size_t node_length(const struct node *array)
{
    if (!node_is_null(*array) && !json_is_array(array->json))
        node_fail(array, "an array");
    return array->reader->has_failed ? 0 : json_array_size(array->json);
}

struct node node_item(const struct node *array, size_t index)
{
    return (struct node){array->reader, json_array_get(array->json, index), array, NULL, index};
}

const char *node_name(struct node node)
{
    if (json_is_string(node.json))
        return arena_copy(node.reader->arena, json_string_value(node.json),
                          json_string_length(node.json));
    node_fail(&node, "a string");
    return "";
}

const char *node_text(struct node node)
{
    return node_is_null(node) ? NULL : node_name(node);
}

bool node_flag(struct node node)
{
    if (!node_is_null(node) && !json_is_boolean(node.json))
        node_fail(&node, "true or false");
    return json_is_true(node.json);
}

struct number node_number(struct node node)
{
    if (json_is_real(node.json))
        return number_of_real(json_real_value(node.json));
    if (!json_is_integer(node.json))
        node_fail(&node, "a number");
    return (struct number){.integer = json_integer_value(node.json)};
}

int64_t node_count(struct node node, int64_t otherwise)
{
    if (node_is_null(node))
        return otherwise;

    /* jq writes a large integer as 1e+17. */
    struct number number = number_whole(node_number(node));
    if (!number.is_real && number.integer >= 0)
        return number.integer;
    node_fail(&node, "a whole number, not below 0");
    return 0;
}

unsigned node_choice(struct node node, const char *const *names, size_t count)
{
    const char *text = json_string_value(node.json);
    const char *all = NULL;

    for (unsigned i = 0; i < count; i++)
        if (names[i] ? text && strcmp(text, names[i]) == 0 : node_is_null(node))
            return i;
    for (size_t i = 0; i < count; i++)
        all = arena_join(node.reader->arena, all, i + 1 < count ? ", " : " or ",
                         names[i] ? names[i] : "null");
    node_fail(&node, all);
    return 0;
}

string_vec node_texts(struct node node)
{
    string_vec texts = {0};

    for (size_t i = 0; i < node_length(&node); i++)
        VEC_ADD(node.reader->arena, &texts, node_name(node_item(&node, i)));
    return texts;
}

number_vec node_numbers(struct node node)
{
    number_vec numbers = {0};

    for (size_t i = 0; i < node_length(&node); i++)
        VEC_ADD(node.reader->arena, &numbers, number_whole(node_number(node_item(&node, i))));
    return numbers;
}

struct interval node_interval(struct node node)
{
    if (!node_length(&node))
        return (struct interval){0};
    return (struct interval){true, number_to_double(node_number(node_item(&node, 0))),
                             number_to_double(node_number(node_item(&node, 1)))};
}
