#include "saved/diff.h"

#include "format/fields.h"
#include "format/json.h"

static const struct field diff_fields[] = {
    {FIELD("old", struct diff, old_file), .is_never_null = true},
    {FIELD("new", struct diff, new_file), .is_never_null = true},
    {FIELD("event", struct diff, event)},
    {FIELD("warnings", struct diff, warnings)},
    {0},
};

static const struct field change_fields[] = {
    {FIELD("name", struct change, name), .is_never_null = true},
    {FIELD("old", struct change, before), KNOWN_IF(struct change, has_before), .is_required = true},
    {FIELD("new", struct change, after), KNOWN_IF(struct change, has_after), .is_required = true},
    {FIELD("unit", struct change, unit), .is_optional = true},
    {FIELD("file", struct change, file), .is_optional = true},
    {0},
};

json_t *diff_document(struct arena *arena, const struct diff *diff)
{
    json_t *document = document_new("diff");

    fields_put(arena, document, diff_fields, diff);
    FIELDS_PUT_ALL(arena, put_array(document, "events"), change_fields, &diff->events);
    if (diff->has_functions)
        FIELDS_PUT_ALL(arena, put_array(document, "functions"), change_fields, &diff->functions);
    if (diff->measure != ORDER_SELF)
        put_text(arena, document, "measure", order_names[diff->measure]);
    if (diff->lines.count)
        FIELDS_PUT_ALL(arena, put_array(document, "lines"), change_fields, &diff->lines);
    return document;
}

struct diff diff_load(const struct node *document)
{
    struct node functions = node_member(document, "functions");
    struct diff diff = {.has_functions = !node_is_null(functions)};

    fields_load(document, diff_fields, &diff);
    if (diff.has_functions)
        diff.event = node_name(node_member(document, "event"));
    FIELDS_LOAD_ALL(node_member(document, "events"), change_fields, &diff.events);
    FIELDS_LOAD_ALL(functions, change_fields, &diff.functions);
    VEC_FOR (function, &diff.functions)
        function->event = diff.event;
    FIELDS_LOAD_ALL(node_member(document, "lines"), change_fields, &diff.lines);
    VEC_FOR (line, &diff.lines)
        line->event = diff.event;
    if (!node_is_null(node_member(document, "measure")))
        diff.measure = node_choice(node_member(document, "measure"), order_names, ORDERS);
    return diff;
}
