#include <string.h>

#include "format/json.h"
#include "format/table.h"
#include "report/inspect.h"
#include "result/result.h"

static const char *description_of(struct report_buffer *out, const struct listed *event)
{
    struct arena *arena = out->arena;
    const struct db_event *builtin = event->entry.builtin;
    const char *text = *event->entry.description ? event->entry.description : NULL;

    if (builtin && builtin->aliases)
        text = arena_printf(arena, "%s (also %s)", text, db_string(builtin->aliases));
    if (event->entry.vendor_metric)
        text = arena_join(arena, "A metric", ": ", event->entry.description);
    if (event->via)
        text = arena_printf(arena, "%s (%s, via %s)", text, match_names[event->match], event->via);
    if (event->entry.vendor_metric && event->reason.operand)
        text = arena_printf(arena, "%s (needs %s)", text, event->reason.operand);
    return event->reason.cause
               ? arena_join(arena, text, " ", report_note(out, reason_text(arena, event->reason)))
               : text;
}

static struct cell mark_of(const struct listed *event)
{
    if (event->reason.cause)
        return (struct cell){"-", STYLE_DIM};
    return source_is_simulator(event->source) ? (struct cell){"s", STYLE_WARNING}
                                              : (struct cell){"+", STYLE_GOOD};
}

static void add_line(struct table *table, struct cell mark, struct cell name, const char *text)
{
    table_add(table, mark.style, mark.text);
    table_add(table, name.style, name.text);
    table_add(table, STYLE_PLAIN, text);
}

static void add_masks(struct table *table, const struct catalog_entry *entry, bool describes)
{
    struct arena *arena = table->out->arena;
    const char *names = NULL;

    VEC_FOR (mask, &entry->masks) {
        if (describes)
            add_line(table, (struct cell){0},
                     (struct cell){arena_printf(arena, "  :%s", mask->name), STYLE_DIM},
                     mask->refusal ? arena_join(arena, mask->description, " ",
                                                report_note(table->out, mask->refusal))
                                   : mask->description);
        else
            names = arena_join(arena, names, " ", mask->name);
    }
    if (names)
        add_line(table, (struct cell){0}, (struct cell){0},
                 arena_printf(arena, "masks: %s", names));
}

void list_text(struct report_buffer *out, const struct listing *listing, bool describes_masks)
{
    struct table table = {.out = out, .columns = "lLw"};

    VEC_FOR (each, &listing->families) {
        report_put(out, STYLE_BOLD, each->family.name);
        report_line(out, STYLE_PLAIN, arena_printf(out->arena, ": %s", each->family.description));
        VEC_FOR (event, &each->events) {
            add_line(
                &table, mark_of(event),
                (struct cell){event->entry.name, event->reason.cause ? STYLE_PLAIN : STYLE_BOLD},
                description_of(out, event));
            add_masks(&table, &event->entry, describes_masks);
        }
        table_print(&table);
        report_blank(out);
    }
    if (listing->sets.count) {
        report_line(out, STYLE_BOLD, "Sets for -M");
        VEC_FOR (set, &listing->sets)
            add_line(&table, (struct cell){0},
                     (struct cell){arena_printf(out->arena, "   %s", set->name), STYLE_BOLD},
                     set->members);
        table_print(&table);
        report_blank(out);
    }
    report_line(out, STYLE_DIM,
                listing->families.count
                    ? "+ can be counted here; s can be simulated; - cannot be counted"
                    : "No event matches.");
    report_footnotes(out);
    report_warnings(out, &listing->warnings);
}

static void put_event(struct arena *arena, json_t *object, const struct listed *event)
{
    put_text(arena, object, "name", event->entry.name);
    put_text(arena, object, "family", event->entry.family);
    put_text(arena, object, "description", event->entry.description);

    json_t *masks = put_array(object, "masks");
    VEC_FOR (each, &event->entry.masks) {
        json_t *mask = append_object(masks);

        put_text(arena, mask, "name", each->name);
        put_text(arena, mask, "description", each->description);
        if (each->refusal)
            put_text(arena, mask, "reason", each->refusal);
    }
    if (event->entry.vendor_metric)
        put(object, "is_metric", json_true());
    put(object, "available", json_boolean(!event->reason.cause));
    put_text(arena, object, "source", source_names[event->source]);
    put_text(arena, object, "via", event->via);
    put_text(arena, object, "match", match_names[event->match]);
    put_text(arena, object, "reason", reason_full_text(arena, event->reason));
}

void list_json(struct report_buffer *out, const struct listing *listing)
{
    struct arena *arena = out->arena;
    json_t *document = document_new("list");

    put(document, "warnings", document_texts(arena, &listing->warnings));
    json_t *events = put_array(document, "events");
    VEC_FOR (family, &listing->families)
        VEC_FOR (event, &family->events)
            put_event(arena, append_object(events), event);

    json_t *sets = put_array(document, "sets");
    VEC_FOR (each, &listing->sets) {
        json_t *set = append_object(sets);

        put_text(arena, set, "name", each->name);
        put_text(arena, set, "events", each->members);
        put_text(arena, set, "guide", each->guide);
    }
    document_print(out, document, false);
}
