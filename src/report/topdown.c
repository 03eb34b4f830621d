#include "report/topdown.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "format/escape.h"
#include "format/number_text.h"
#include "format/table.h"
#include "report/value_text.h"

enum { BAR_WIDTH = 25 };

/* Useful work is what slots are for, so a stall matters from a far smaller share than it does. */
#define MIN_NOTABLE_STALL 0.2
/* A kind of core that the program hardly used gets no advice: it saw little but the start. */
#define MIN_NOTABLE_TIME 0.1

/* One node, as one kind of core has it. */
struct node {
    const struct db_event *event;
    struct value value;
};
typedef VEC(struct node) node_vec;

/* A kind of core on which the program ran. */
struct core {
    const char *pmu; /* NULL where all cores are of one kind. */
    double time_share;
    bool is_scaled;
};
typedef VEC(struct core) core_vec;

static const struct db_event *node_event(const struct value *value)
{
    const struct db_event *event =
        value->is_own_metric || value->level ? NULL : db_find(value->name);

    return event && event->is_node ? event : NULL;
}

static bool has_number(const struct value *value)
{
    VEC_FOR (part, &value->parts)
        if (part->status != STATUS_UNAVAILABLE)
            return true;
    return !value->reason.cause;
}

/* A node that only one kind of core has is not missed if the program never ran there. */
static bool is_of_unused_core(const struct value *value)
{
    return value->parts.count == 1 && !value->has_times;
}

static bool is_in_own_tree(const struct result *result, const struct value *value)
{
    VEC_FOR (guide, &result->guides)
        if (name_starts_with(guide->name, "topdown"))
            return node_event(value) && (has_number(value) || is_of_unused_core(value));
    return false;
}

bool topdown_text_shows(const struct result *result, const struct value *value)
{
    return value->level || is_in_own_tree(result, value);
}

static double share_of(const struct node *node)
{
    return number_to_double(node->value.number);
}

/* Returns the nodes that have a number on the cores of `pmu`, or with NULL on the only kind. */
static node_vec nodes_on(struct arena *arena, const struct result *result, const char *pmu)
{
    node_vec nodes = {0};

    VEC_FOR (value, &result->counts.values) {
        struct node node = {node_event(value), *value};

        if (!is_in_own_tree(result, value))
            continue;
        if (!pmu && !value->reason.cause)
            VEC_ADD(arena, &nodes, node);
        VEC_FOR (part, &value->parts) {
            if (!pmu || strcmp(part->pmu, pmu) != 0 || part->status == STATUS_UNAVAILABLE)
                continue;
            /* The total's times and samples are those of all kinds together. */
            node.value = (struct value){.status = STATUS_COUNTED,
                                        .number = part->number,
                                        .scope = value->scope ? value->scope : SCOPE_ALL};
            VEC_ADD(arena, &nodes, node);
        }
    }
    return nodes;
}

static bool is_retiring(const struct node *node)
{
    return node->event == db_find("tma-retiring");
}

/* Returns the child of `parent`, or with NULL the node of level 1, that has the largest share. */
static const struct node *largest_under(const node_vec *nodes, const struct node *parent,
                                        bool skips_retiring)
{
    const struct node *largest = NULL;

    VEC_FOR (node, nodes)
        if (node->event->parent == (parent ? parent->event - db_events : DB_NONE) &&
            !(skips_retiring && is_retiring(node)) &&
            (!largest || share_of(node) > share_of(largest)))
            largest = node;
    return largest;
}

static const struct node *node_that_matters(const node_vec *nodes)
{
    const struct node *top = largest_under(nodes, NULL, true);

    if (!top || share_of(top) < MIN_NOTABLE_STALL)
        top = largest_under(nodes, NULL, false);

    const struct node *child = top ? largest_under(nodes, top, false) : NULL;

    /* Of two parts, the larger is at least half. If it is far less, the parts explain nothing. */
    return child && share_of(child) > share_of(top) / 3 ? child : top;
}

static const char *bar_of(struct arena *arena, double share)
{
    static const char eighths[][4] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t length = (size_t)(MIN(MAX(share, 0), 1) * BAR_WIDTH * 8 + 0.5);
    const char *bar = "";

    for (size_t i = 0; i < length / 8; i++)
        bar = arena_join(arena, bar, "", "█");
    return arena_join(arena, bar, "", eighths[length % 8]);
}

static void add_node(struct table *table, const node_vec *nodes, const struct node *node,
                     bool matters)
{
    struct arena *arena = table->out->arena;
    const struct node *next = node + 1 < nodes->items + nodes->count ? node + 1 : NULL;
    bool is_child = node->event->parent != DB_NONE;
    const char *branch = next && next->event->parent == node->event->parent ? "├ " : "└ ";
    enum text_style bar_style = is_child ? STYLE_DIM : STYLE_PLAIN;
    enum text_style style = matters ? STYLE_BOLD : STYLE_PLAIN;

    table_add(table, style,
              arena_join(arena, is_child ? branch : NULL, "", db_string(node->event->name)));
    table_add(table, style,
              arena_printf(arena, "%s%.1f%%", node->value.match == MATCH_APPROXIMATE ? "~" : "",
                           100 * share_of(node)));
    table_add(table, matters ? STYLE_WARNING : bar_style, bar_of(arena, share_of(node)));
    table_add(table, STYLE_WARNING, matters ? "<- look here" : NULL);

    /* The formulas are long, and `explain` has them. */
    struct value shown = node->value;
    shown.via = NULL;
    table_add(table, STYLE_WARNING, value_marks(table->out, &shown, true));
}

static void print_advice(struct report_buffer *out, const struct result *result,
                         const struct node *node)
{
    const char *command =
        result->run.subject ? "COMMAND" : escape_command(out->arena, &result->run.command);
    const char *next = db_string(node->event->next_command);

    report_blank(out);
    report_wrap(out, STYLE_PLAIN, "  ",
                arena_printf(out->arena, "%s.", db_string(node->event->advice)));
    report_line(out, STYLE_PLAIN, arena_printf(out->arena, "  Next: %s -- %s", next, command));
}

static const char *heading_of(struct arena *arena, const struct core *core)
{
    enum { MILLION = 1000000 };
    const char *heading = arena_printf(arena, "  On %s", core->pmu);

    if (core->time_share > 0)
        heading =
            arena_printf(arena, "%s, for %s of the run", heading,
                         number_text_share(
                             arena, (uint64_t)MAX(MIN(core->time_share, 1) * MILLION, 1), MILLION));
    return core->is_scaled ? arena_join(arena, heading, "; ", "scaled, as its events took turns")
                           : heading;
}

static void print_tree(struct report_buffer *out, const struct result *result,
                       const struct core *core, bool gives_advice)
{
    struct table table = {.out = out, .columns = "lrlll"};
    node_vec nodes = nodes_on(out->arena, result, core->pmu);
    const struct node *matters = gives_advice ? node_that_matters(&nodes) : NULL;

    if (!nodes.count)
        return;
    if (core->pmu)
        report_line(out, STYLE_BOLD, heading_of(out->arena, core));
    if (out->terminal.is_markdown)
        table_add_headings(&table, (const char *[]){"node", "share", NULL, NULL, NULL});
    VEC_FOR (node, &nodes)
        add_node(&table, &nodes, node, node == matters);
    table_print(&table);
    if (matters)
        print_advice(out, result, matters);
}

static void add_core(struct arena *arena, core_vec *cores, const struct part *part)
{
    bool is_scaled = part->status == STATUS_SCALED;

    VEC_FOR (core, cores) {
        if (strcmp(core->pmu, part->pmu) == 0) {
            core->is_scaled |= is_scaled;
            return;
        }
    }
    VEC_ADD(arena, cores, (struct core){part->pmu, part->time_share, is_scaled});
}

static int compare_cores(const void *a, const void *b)
{
    const struct core *x = a;
    const struct core *y = b;

    if (x->time_share != y->time_share)
        return x->time_share < y->time_share ? 1 : -1;
    return strcmp(x->pmu, y->pmu);
}

/* Returns the kinds of core that have a tree, the one that the program used most first. */
static core_vec cores_of(struct arena *arena, const struct result *result)
{
    core_vec cores = {0};

    VEC_FOR (value, &result->counts.values)
        VEC_FOR (part, &value->parts)
            if (is_in_own_tree(result, value) && part->status != STATUS_UNAVAILABLE)
                add_core(arena, &cores, part);
    if (cores.count)
        qsort(cores.items, cores.count, sizeof(*cores.items), compare_cores);
    else
        VEC_ADD(arena, &cores, (struct core){0});
    return cores;
}

/* Returns the next child of `parent`, or with NULL the next node of level 1, from `from` on. */
static const struct value *next_child(const value_vec *values, const struct value *parent,
                                      const struct value *from)
{
    for (; from < values->items + values->count; from++) {
        if (from->level == (parent ? parent->level + 1 : 1))
            return from;
        if (parent && from->level <= parent->level)
            break;
    }
    return NULL;
}

static bool has_threshold(const struct value *value, const char *side)
{
    return value->threshold && strcmp(value->threshold, side) == 0;
}

/* A node is followed by those below it. They are left out if it is null or under its threshold. */
static void add_vendor_node(struct table *table, const value_vec *values, const struct value *node,
                            const char *branch, const char *indent)
{
    enum { MAX_LEVEL = 8 };
    struct arena *arena = table->out->arena;
    bool is_open = !node->reason.cause && !has_threshold(node, "under") && node->level < MAX_LEVEL;
    const struct value *child = is_open ? next_child(values, node, node + 1) : NULL;
    double share = number_to_double(node->number);
    bool matters = has_threshold(node, "over");
    struct value marked = *node;

    for (const struct value *each = child; each; each = next_child(values, node, each + 1))
        matters &= !has_threshold(each, "over");
    marked.threshold = NULL;
    table_add(table, matters ? STYLE_BOLD : STYLE_PLAIN, arena_join(arena, branch, "", node->name));
    table_add(table, STYLE_PLAIN,
              node->reason.cause
                  ? "not counted"
                  : arena_printf(arena, "%s%.1f%%", node->match == MATCH_APPROXIMATE ? "~" : "",
                                 100 * share));
    table_add(table, has_threshold(node, "over") ? STYLE_WARNING : STYLE_DIM, bar_of(arena, share));
    table_add(table, STYLE_WARNING, matters ? "<- look here" : NULL);
    table_add(table, STYLE_WARNING, value_marks(table->out, &marked, true));
    while (child) {
        const struct value *next = next_child(values, node, child + 1);

        add_vendor_node(table, values, child, arena_join(arena, indent, "", next ? "├ " : "└ "),
                        arena_join(arena, indent, "", next ? "│ " : "  "));
        child = next;
    }
}

static void print_vendor_tree(struct report_buffer *out, const value_vec *values, bool follows_text)
{
    struct table table = {.out = out, .columns = "lrlll"};
    const struct value *root = values->count ? next_child(values, NULL, values->items) : NULL;

    if (!root)
        return;
    if (follows_text)
        report_blank(out);
    if (out->terminal.is_markdown)
        table_add_headings(&table, (const char *[]){"node", "share", NULL, NULL, NULL});
    for (; root; root = next_child(values, NULL, root + 1))
        add_vendor_node(&table, values, root, "", "");
    table_print(&table);
}

void topdown_text(struct report_buffer *out, const struct result *result)
{
    core_vec cores = cores_of(out->arena, result);
    bool follows_text = false;

    VEC_FOR (value, &result->counts.values)
        follows_text |= !topdown_text_shows(result, value);
    VEC_FOR (core, &cores) {
        bool is_minor = core->time_share > 0 && core->time_share < MIN_NOTABLE_TIME;

        if (follows_text && nodes_on(out->arena, result, core->pmu).count)
            report_blank(out);
        print_tree(out, result, core, !is_minor);
        follows_text |= nodes_on(out->arena, result, core->pmu).count > 0;
    }
    print_vendor_tree(out, &result->counts.values, follows_text);
}
