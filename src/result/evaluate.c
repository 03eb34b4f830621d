#include "result/evaluate.h"

#include <sys/param.h>

#include "plan/topdown.h"
#include "result/compute.h"
#include "result/ratios.h"

static const char *parent_of(const struct output *output)
{
    if (!output_is_topdown(output) || output->def.builtin->parent == DB_NONE)
        return output->spec->tree_parent;
    return db_string(db_events[output->def.builtin->parent].name);
}

/* A top-down node that this CPU lacks has no formula to tell by. */
static bool is_ratio(const struct output *output)
{
    return output_is_topdown(output) ||
           (output->def.vendor.metric && output->def.vendor.metric->is_node) ||
           (output->expression.formula && dimension_is_ratio(output->expression.dimension));
}

struct value evaluate_prospect(const struct output *output, const struct reading_table *readings)
{
    const struct expression *expression = &output->expression;
    struct value value = {.name = output->name,
                          .unit = expression->unit,
                          .via = expression->via,
                          .formula = expression->formula,
                          .modifiers = output->spec->group_modifiers,
                          .is_own_metric = output->metric != NULL,
                          .label = output->def.label,
                          .filter = output->def.filter,
                          .parent = parent_of(output),
                          .level = output->spec->tree_level,
                          .is_ratio = is_ratio(output),
                          .match = expression->match,
                          .is_substitute =
                              expression->is_equivalent || expression->match == MATCH_APPROXIMATE,
                          .notes = expression->notes};

    if (expression->reason.cause) {
        value_refuse(&value, expression->reason);
        return value;
    }
    VEC_FOR (operand, &expression->operands) {
        VEC_FOR (each, &(*operand)->parts) {
            const struct counter *part = *each;
            struct reason reason = readings ? readings->reasons[part->index] : part->reason;

            if (reason.cause)
                value_refuse_operand(&value, (*operand), reason);
            value.source = MAX(value.source, part->source);
            value.scope |= part->scope;
            value.is_narrowed |= part->is_narrowed;
            value.is_substitute |=
                part->source == SOURCE_RUSAGE && !event_is_resource(part->builtin);
        }
    }
    value.source = value.source ? value.source : SOURCE_SOFTWARE;
    value.scope = value.scope ? value.scope : SCOPE_ALL;
    return value;
}

/* One kind of core may have a number though the total has none. */
static bool has_counted_part(const struct value *value)
{
    VEC_FOR (part, &value->parts)
        if (part->status != STATUS_UNAVAILABLE && number_to_double(part->number) > 0)
            return true;
    return false;
}

/* perf's users write these by habit. The count is sound, but is not what they may take it for. */
static void note_unused_modifiers(struct arena *arena, const struct output *output,
                                  struct value *value)
{
    struct modifiers asked = output->def.modifiers;
    struct exclusions excludes = exclusions_of(asked);

    if (asked.precise || asked.max_precise)
        value_add_note(arena, value,
                       ":p and :P ask for precise samples, and change no count; 'hwcount record' "
                       "uses them");
    if (output_has_rate(output))
        value_add_note(arena, value,
                       "period= and freq= change no count; 'hwcount record' uses them");
    if ((excludes.user || excludes.kernel || excludes.host) && value->scope == SCOPE_ALL &&
        output->def.encoding.type != PERF_TYPE_TRACEPOINT && value->source < SOURCE_HARDWARE)
        value_add_note(arena, value,
                       "it covers all modes, whatever its modifiers say; user_time and "
                       "system_time divide CPU time by mode");
    if (excludes.idle)
        value_add_note(arena, value, "Linux heeds :I only where it samples a clock");
}

static const char *side_of_threshold(const struct window *w, const struct output *output)
{
    if (!output->threshold)
        return NULL;

    struct output test = {.spec = output->spec, .expression = *output->threshold};
    struct value value = evaluate_prospect(&test, w->evaluation->readings);
    if (!value.reason.cause)
        compute_value(w, &test.expression, &value);
    if (value.reason.cause)
        return NULL;
    return number_to_double(value.number) != 0 ? "over" : "under";
}

static struct value value_of_output(const struct window *w, const struct output *output)
{
    struct value value = evaluate_prospect(output, w->evaluation->readings);
    const struct db_event *builtin = output->def.builtin;

    if (!value.reason.cause)
        compute_value(w, &output->expression, &value);
    if (builtin && !builtin->is_signed && number_to_double(value.number) < 0)
        value_refuse(&value,
                     reason_of("its formula came out negative, as estimates of its operands can",
                               "use --passes, or count a longer run"));
    if (builtin && unit_is_time(value.unit) && value.number.is_real &&
        !output->expression.operands.count)
        value.number = number_of_count((uint64_t)(value.number.real + 0.5));
    note_unused_modifiers(w->evaluation->arena, output, &value);
    value.threshold = side_of_threshold(w, output);
    value_settle(&value);
    if (!value.reason.cause)
        return value;

    struct value missing = value_without_number(&value, value.reason);
    if (output_is_topdown(output) || has_counted_part(&value))
        missing.parts = value.parts;
    missing.has_times = value.has_times;
    missing.enabled = value.enabled;
    missing.running = value.running;
    return missing;
}

static value_vec values_of(const struct window *w)
{
    const struct plan *plan = w->evaluation->plan;
    value_vec values = {
        arena_array(w->evaluation->arena, plan->outputs.count, sizeof(struct value)), 0,
        plan->outputs.count};

    if (!values.items)
        return (value_vec){0};
    VEC_FOR (output, &plan->outputs)
        values.items[values.count++] = value_of_output(w, output);
    ratios_add(plan, &values, w->evaluation->elapsed_ns);
    return values;
}

static bool has_readings(const struct reading_table *readings, size_t row)
{
    for (size_t column = 0; column < readings->columns; column++)
        if (reading_table_cell(readings, row, column)->is_present)
            return true;
    return false;
}

void evaluate_counts(const struct evaluation *e, struct counts *counts)
{
    const task_or_cpu_vec *targets = &e->readings->targets;

    *counts = (struct counts){.values = values_of(&(struct window){e, 0, targets->count, true}),
                              .has_threads = e->per_thread,
                              .has_cpus = e->per_cpu};
    for (size_t i = 0; i < targets->count; i++) {
        const struct task_or_cpu *where = &targets->items[i];

        if ((where->pid < 0 ? e->per_cpu : e->per_thread) && has_readings(e->readings, i))
            VEC_ADD(e->arena, &counts->rows,
                    (struct row){.id = where->pid > 0 ? where->pid : where->cpu,
                                 .name = where->name,
                                 .values = values_of(&(struct window){e, i, i + 1, false})});
    }
}
