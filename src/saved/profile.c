/* A profile for other programs: JSON, CSV and folded stacks. */
#include <inttypes.h>

#include "format/csv.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/print_error.h"
#include "report/profile.h"
#include "report/stat.h"

static const char *const call_graph_names[] = {NULL, "fp", "dwarf"};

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

    put(document, "command", document_texts(arena, &profile->command));
    put_text(arena, document, "subject", profile->subject);
    stat_put_exit(document, profile->exit);
    put_text(arena, document, "event", profile->event.name);
    stat_put_value(arena, put_object(document, "sum"), &profile->event, true);
    put_text(arena, document, "source", source_names[profile->event.source]);
    put_count(document, "period", profile->period, profile->period);
    put_count(document, "frequency", profile->frequency, profile->frequency);
    put_text(arena, document, "call_graph", call_graph_names[profile->call_graph]);
    put_text(arena, document, "cache_model", profile->cache_model);
    put_count(document, "samples", true, profile->samples);
    put_count(document, "lost", true, profile->lost);
    put_count(document, "throttled", true, profile->throttles);
    put(document, "warnings", document_texts(arena, &profile->warnings));
    put(document, "notes", document_texts(arena, &profile->notes));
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
    struct profile profile = {.event = stat_load_value(&sum)};
    uint64_t weight = 0;

    profile.command = node_texts(node_member(document, "command"));
    profile.subject = node_text(node_member(document, "subject"));
    profile.exit = stat_load_exit(document);
    profile.period = (uint64_t)node_count(node_member(document, "period"), 0);
    profile.frequency = (uint64_t)node_count(node_member(document, "frequency"), 0);
    profile.call_graph = node_choice(node_member(document, "call_graph"), call_graph_names,
                                     ARRAY_SIZE(call_graph_names));
    profile.cache_model = node_text(node_member(document, "cache_model"));
    profile.samples = load_amount(document, "samples");
    profile.lost = load_amount(document, "lost");
    profile.throttles = (uint64_t)node_count(node_member(document, "throttled"), 0);
    profile.warnings = node_texts(node_member(document, "warnings"));
    profile.notes = node_texts(node_member(document, "notes"));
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

static void put_line(struct report_buffer *out, const struct profile *profile,
                     const struct function *function, const struct source_line *line)
{
    csv_begin(out, line ? "line" : "function");
    csv_text(out, function->name);
    csv_count(out, true, line ? line->self : function->self);
    csv_count(out, !line, function->total);
    csv_text(out, line ? line->file : function->file);
    csv_count(out, line, line ? (uint64_t)line->number : 0);
    csv_text(out, profile->event.name);
    csv_text(out, profile->event.unit);
    csv_text(out, source_names[profile->event.source]);
    csv_text(out, scope_names[profile->event.scope]);
    csv_end(out);
}

void profile_csv(struct report_buffer *out, const struct profile *profile)
{
    print_warnings(&profile->warnings);
    csv_begin(out, "kind,name,value,total,file,line,event,unit,source,scope");
    csv_end(out);
    VEC_FOR (function, &profile->functions) {
        put_line(out, profile, function, NULL);
        VEC_FOR (line, &function->lines)
            put_line(out, profile, function, line);
    }
}

void profile_folded(struct report_buffer *out, const struct profile *profile)
{
    VEC_FOR (stack, &profile->stacks) {
        VEC_FOR (index, &stack->functions) {
            if (index != stack->functions.items)
                fputc(';', out->stream);
            /* The format has no way to quote its separator. */
            for (const char *at =
                     escape_for_terminal(out->arena, profile->functions.items[*index].name);
                 *at; at++)
                fputc(*at == ';' ? ':' : *at, out->stream);
        }
        fprintf(out->stream, " %" PRIu64 "\n", stack->weight);
    }
}
