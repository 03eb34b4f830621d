#include "format/csv.h"
#include "format/json.h"
#include "report/compare.h"

void comparison_put(struct arena *arena, json_t *object, const struct comparison *c)
{
    put_text(arena, object, "command", c->command);
    put(object, "index", json_integer((json_int_t)c->index));
    put_text(arena, object, "event", c->event);
    put(object, "ratio", c->has_ratio ? json_real(c->ratio) : json_null());
    put(object, "ci95", document_interval(c->interval));
    put_text(arena, object, "verdict", verdict_names[c->verdict]);
    put(object, "threshold", json_real(c->threshold));
    put_text(arena, object, "reason", reason_text(arena, c->reason));
}

struct comparison comparison_load(const struct node *node)
{
    struct node ratio = node_required(node, "ratio");
    struct comparison c = {.command = node_name(node_member(node, "command")),
                           .has_ratio = !node_is_null(ratio)};

    c.event = node_name(node_member(node, "event"));
    c.index = (size_t)node_count(node_required(node, "index"), 0);
    c.ratio = c.has_ratio ? number_to_double(node_number(ratio)) : 0;
    c.interval = node_interval(node_required(node, "ci95"));
    c.verdict = node_choice(node_member(node, "verdict"), verdict_names, VERDICTS);
    c.threshold = number_to_double(node_number(node_member(node, "threshold")));
    c.reason = reason_parse(node->reader->arena, node_text(node_member(node, "reason")));
    return c;
}

void comparison_csv(struct report_buffer *out, const struct comparison *c)
{
    csv_real(out, c->has_ratio, c->ratio);
    csv_real(out, c->interval.is_known, c->interval.low);
    csv_real(out, c->interval.is_known, c->interval.high);
    csv_text(out, verdict_names[c->verdict]);
}

void comparison_cells(struct table *table, const struct comparison *c)
{
    struct arena *arena = table->out->arena;
    /* One more digit where three would show the edge of the threshold as the threshold itself. */
    int digits = c->threshold < 0.005 ? 5 : c->interval.high - c->interval.low < 0.002 ? 4 : 3;

    table_add(table, STYLE_BOLD,
              c->has_ratio ? arena_printf(arena, "%.*f", digits, c->ratio) : "-");
    table_add(table, STYLE_PLAIN,
              c->interval.is_known ? arena_printf(arena, "%.*f to %.*f", digits, c->interval.low,
                                                  digits, c->interval.high)
              : c->reason.cause    ? report_note(table->out, reason_text(arena, c->reason))
                                   : NULL);
}
