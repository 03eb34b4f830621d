#include "saved/profile.h"

#include "format/json.h"
#include "saved/run_info.h"
#include "saved/value.h"

static const char *const call_graph_names[] = {NULL, "fp", "dwarf"};

static const struct field profile_fields[] = {
    {FIELD("period", struct profile, period), .is_null_at_zero = true},
    {FIELD("frequency", struct profile, frequency), .is_null_at_zero = true},
    {FIELD("call_graph", struct profile, call_graph), CHOICES(call_graph_names)},
    {FIELD("samples", struct profile, samples), .is_required = true},
    {FIELD("lost", struct profile, lost), .is_required = true},
    {FIELD("throttled", struct profile, throttles)},
    {0},
};

static void put_functions(struct arena *arena, json_t *document, const struct profile *profile)
{
    json_t *functions = put_array(document, "functions");

    VEC_FOR (each, &profile->functions) {
        json_t *function = append_object(functions);

        put_text(arena, function, "name", each->name);
        put_text(arena, function, "file", each->file);
        put_count(function, "self", true, each->self);
        put_count(function, "total", true, each->total);

        json_t *lines = each->lines.count ? put_array(function, "lines") : NULL;
        VEC_FOR (line, &each->lines) {
            json_t *object = append_object(lines);

            put_text(arena, object, "file", line->file);
            put(object, "line", json_integer(line->number));
            put_count(object, "self", true, line->self);
        }
    }
}

static void put_stacks(json_t *document, const struct profile *profile)
{
    json_t *stacks = put_array(document, "stacks");

    VEC_FOR (each, &profile->stacks) {
        json_t *stack = append_object(stacks);
        json_t *functions = put_array(stack, "functions");

        VEC_FOR (index, &each->functions)
            document_append(functions, json_integer((json_int_t)*index));
        put_count(stack, "value", true, each->weight);
    }
}

void profile_json(struct report_buffer *out, const struct profile *profile)
{
    struct arena *arena = out->arena;
    json_t *document = document_new("record");

    run_info_put(arena, document, &profile->run);
    put_text(arena, document, "event", profile->event.name);
    value_put(arena, put_object(document, "sum"), &profile->event, true);
    put_text(arena, document, "source", source_names[profile->event.source]);
    fields_put(arena, document, profile_fields, profile);
    put_functions(arena, document, profile);
    put_stacks(document, profile);
    document_print(out, document, false);
}

static uint64_t load_amount(const struct node *object, const char *key)
{
    return (uint64_t)node_count(node_required(object, key), 0);
}

static struct function load_function(const struct node *node)
{
    struct node lines = node_member(node, "lines");
    struct function function = {.name = node_name(node_member(node, "name"))};

    function.file = node_name(node_member(node, "file"));
    function.self = load_amount(node, "self");
    function.total = load_amount(node, "total");
    for (size_t i = 0; i < node_length(&lines); i++) {
        struct node item = node_item(&lines, i);
        struct source_line line = {node_name(node_member(&item, "file")),
                                   (int64_t)load_amount(&item, "line"), load_amount(&item, "self")};

        VEC_ADD(node->reader->arena, &function.lines, line);
    }
    return function;
}

static struct stack load_stack(const struct node *node, size_t function_count)
{
    enum { DEEPEST = 1024 };
    struct node functions = node_required(node, "functions");
    struct stack stack = {.weight = load_amount(node, "value")};

    if (!node_length(&functions) || node_length(&functions) > DEEPEST)
        node_fail(&functions, "a list of 1 to 1,024 functions");
    for (size_t i = 0; i < node_length(&functions); i++) {
        struct node item = node_item(&functions, i);
        size_t index = (size_t)node_count(item, -1);

        if (index >= function_count)
            node_fail(&item, "the position of one of .functions");
        VEC_ADD(node->reader->arena, &stack.functions, index);
    }
    return stack;
}

struct profile profile_load(const struct node *document)
{
    struct node sum = node_required(document, "sum");
    struct node functions = node_required(document, "functions");
    struct node stacks = node_member(document, "stacks");
    struct profile profile = {.event = value_load(&sum)};
    uint64_t weight = 0;

    profile.run = run_info_load(document);
    fields_load(document, profile_fields, &profile);
    for (size_t i = 0; i < node_length(&functions); i++) {
        struct node item = node_item(&functions, i);
        struct function function = load_function(&item);

        VEC_ADD(document->reader->arena, &profile.functions, function);
    }
    for (size_t i = 0; i < node_length(&stacks); i++) {
        struct node item = node_item(&stacks, i);
        struct stack stack = load_stack(&item, profile.functions.count);

        weight += stack.weight;
        if (weight > INT64_MAX)
            node_fail(&stacks, "a list whose values add up to less than 2^63");
        VEC_ADD(document->reader->arena, &profile.stacks, stack);
    }
    return profile;
}
