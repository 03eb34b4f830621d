#include <inttypes.h>
#include <string.h>

#include "format/json.h"
#include "format/table.h"
#include "report/inspect.h"
#include "result/evaluate.h"

static const char *hex(struct arena *arena, uint64_t value)
{
    return arena_printf(arena, "0x%" PRIx64, value);
}

/* The members of perf_event_attr that the event's modifiers set. */
static string_vec flags_of(struct arena *arena, const struct event_def *def)
{
    struct exclusions excludes = exclusions_of(def->modifiers);
    const struct {
        const char *name;
        bool is_set;
    } flags[] = {{"exclude_user", excludes.user},
                 {"exclude_kernel", excludes.kernel},
                 {"exclude_hv", excludes.hypervisor},
                 {"exclude_host", excludes.host},
                 {"exclude_guest", excludes.guest},
                 {"exclude_idle", excludes.idle},
                 {"pinned", def->modifiers.pinned},
                 {"exclusive", def->modifiers.exclusive},
                 {"precise_ip", def->modifiers.precise || def->modifiers.max_precise}};
    string_vec names = {0};

    for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
        if (flags[i].is_set)
            VEC_ADD(arena, &names, flags[i].name);
    return names;
}

static const char *attr_text(struct arena *arena, const struct event_def *def)
{
    const struct encoding *encoding = &def->encoding;
    string_vec flags = flags_of(arena, def);
    const char *text = arena_printf(arena, "config=%s", hex(arena, encoding->config));

    if (encoding->config1)
        text = arena_join(arena, text, " config1=", hex(arena, encoding->config1));
    if (encoding->config2)
        text = arena_join(arena, text, " config2=", hex(arena, encoding->config2));
    VEC_FOR (flag, &flags)
        text = arena_join(arena, text, " ", *flag);
    return text;
}

static void print_item(struct report_buffer *out, const char *label, const char *text)
{
    if (text)
        report_wrap(out, STYLE_DIM, arena_printf(out->arena, "  %-12s", label), text);
}

static void print_fields(struct report_buffer *out, const field_vec *fields)
{
    struct table table = {.out = out, .columns = "llrw"};

    VEC_FOR (field, fields) {
        table_add(&table, STYLE_PLAIN, arena_printf(out->arena, "  %s", field->name));
        table_add(&table, STYLE_DIM, field->bits);
        table_add(&table, STYLE_PLAIN, field->bits ? field->value : NULL);
        table_add(&table, STYLE_PLAIN, field->bits ? field->meaning : field->value);
    }
    table_print(&table);
}

static const char *alternative_text(struct arena *arena, const struct alternative *alternative)
{
    const struct db_formula *row = alternative->row;
    const char *cpus = row->is_simulated ? "the simulator" : NULL;

    VEC_FOR (cpu, &alternative->cpus)
        cpus = arena_join(arena, cpus, ", ", *cpu);
    return arena_printf(arena, "%s (%s, on %s%s%s)", db_string(row->text), match_names[row->match],
                        cpus ? cpus : "any CPU", row->note ? "; " : "",
                        row->note ? db_string(row->note) : "");
}

static void print_fate(struct report_buffer *out, const struct explanation *x)
{
    struct arena *arena = out->arena;
    struct value value = evaluate_prospect(x->output, NULL);

    if (value.reason.cause)
        print_item(out, "here",
                   arena_printf(arena, "unavailable: %s", reason_full_text(arena, value.reason)));
    else
        print_item(out, "here",
                   arena_printf(arena, "available; source %s, scope %s", source_names[value.source],
                                scope_names[value.scope]));
    if (value.via)
        print_item(out, "via", arena_printf(arena, "%s (%s)", value.via, match_names[value.match]));
    if (value.formula && (!value.via || strcmp(value.formula, value.via) != 0) &&
        (!x->definition || strcmp(value.formula, x->definition) != 0))
        print_item(out, "counted as", value.formula);
    VEC_FOR (note, &value.notes)
        print_item(out, "note", *note);
}

static void print_explanation(struct report_buffer *out, const struct explanation *x)
{
    struct arena *arena = out->arena;
    const struct event_def *def = &x->output->def;

    report_put(out, STYLE_BOLD, def->name);
    report_line(out, STYLE_PLAIN, arena_printf(arena, " (%s)", def->family));
    if (def->description)
        report_wrap(out, STYLE_PLAIN, "  ", def->description);
    report_blank(out);
    if (def->has_encoding)
        print_item(out, "attr",
                   arena_printf(arena, "type=%u (%s) %s", def->encoding.type, x->type_name,
                                attr_text(arena, def)));
    print_item(out, "filter", def->filter);
    print_item(out, "formula", x->definition);
    print_fields(out, &x->fields);
    print_fate(out, x);
    VEC_FOR (alternative, &x->alternatives)
        if (alternative->row->match)
            print_item(out, alternative->row->is_equivalent ? "equivalent" : "defined as",
                       alternative_text(arena, alternative));
}

void explain_text(struct report_buffer *out, const struct explanations *explanations)
{
    VEC_FOR (x, &explanations->events) {
        if (x != explanations->events.items)
            report_blank(out);
        print_explanation(out, x);
    }
    report_warnings(out, &explanations->plan.warnings);
}

static void put_attr(struct arena *arena, json_t *object, const struct event_def *def)
{
    struct exclusions excludes = exclusions_of(def->modifiers);
    string_vec flags = flags_of(arena, def);

    if (!def->has_encoding) {
        put(object, "attr", json_null());
        return;
    }

    json_t *attr = put_object(object, "attr");
    put(attr, "type", json_integer(def->encoding.type));
    put_text(arena, attr, "config", hex(arena, def->encoding.config));
    put_text(arena, attr, "config1", hex(arena, def->encoding.config1));
    put_text(arena, attr, "config2", hex(arena, def->encoding.config2));
    put(attr, "exclude_user", json_boolean(excludes.user));
    put(attr, "exclude_kernel", json_boolean(excludes.kernel));
    put(attr, "flags", document_texts(arena, &flags));
    if (def->encoding.bp_type)
        put(attr, "bp_type", json_integer(def->encoding.bp_type));
}

static void put_operands(struct arena *arena, json_t *object, const struct expression *expression)
{
    json_t *operands = put_array(object, "operands");

    VEC_FOR (operand, &expression->operands) {
        json_t *item = append_object(operands);

        put_text(arena, item, "name", (*operand)->def.name);
        put_attr(arena, item, &(*operand)->def);
    }
}

static void put_details(struct arena *arena, json_t *event, const struct explanation *x)
{
    json_t *fields = put_array(event, "fields");
    VEC_FOR (each, &x->fields) {
        json_t *field = append_object(fields);

        put_text(arena, field, "name", each->name);
        put_text(arena, field, "bits", each->bits);
        put_text(arena, field, "value", each->value);
        put_text(arena, field, "meaning", each->meaning);
    }

    json_t *alternatives = put_array(event, "alternatives");
    VEC_FOR (each, &x->alternatives) {
        json_t *alternative = append_object(alternatives);

        put_text(arena, alternative, "formula", db_string(each->row->text));
        put_text(arena, alternative, "match", match_names[each->row->match]);
        put_text(arena, alternative, "note", db_string(each->row->note));
        put(alternative, "equivalent", json_boolean(each->row->is_equivalent));
        put(alternative, "simulated", json_boolean(each->row->is_simulated));
        put(alternative, "cpus", document_texts(arena, &each->cpus));
        put(alternative, "suits_here", json_boolean(each->suits_here));
        put_operands(arena, alternative, &each->expression);
    }
}

void explain_json(struct report_buffer *out, const struct explanations *explanations)
{
    struct arena *arena = out->arena;
    json_t *document = document_new("explain");

    put(document, "warnings", document_texts(arena, &explanations->plan.warnings));
    json_t *events = put_array(document, "events");
    VEC_FOR (x, &explanations->events) {
        const struct event_def *def = &x->output->def;
        struct value value = evaluate_prospect(x->output, NULL);
        json_t *event = append_object(events);

        put_text(arena, event, "name", x->output->name);
        put_text(arena, event, "canonical", def->name);
        put_text(arena, event, "family", def->family);
        put_text(arena, event, "description", def->description);
        put_attr(arena, event, def);
        put_text(arena, event, "formula", x->definition);
        put(event, "available", json_boolean(!value.reason.cause));
        put_text(arena, event, "source", value.reason.cause ? NULL : source_names[value.source]);
        put_text(arena, event, "scope", value.reason.cause ? NULL : scope_names[value.scope]);
        put_text(arena, event, "via", value.via);
        put_text(arena, event, "match", match_names[value.match]);
        put_text(arena, event, "reason", reason_full_text(arena, value.reason));
        put_text(arena, event, "counted_as", value.formula);
        put_operands(arena, event, &x->output->expression);
        put_details(arena, event, x);
    }
    document_print(out, document, false);
}
