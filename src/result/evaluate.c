#include "result/evaluate.h"

#include <sys/param.h>

#include "plan/diagnose.h"
#include "result/ratios.h"
#include "result/scale.h"
#include "sys/clock.h"

static void refuse(struct value *value, struct reason reason)
{
    if (value->reason.cause)
        return;
    value->status = STATUS_UNAVAILABLE;
    value->reason = reason;
}

static void refuse_operand(struct value *value, const struct planned_event *operand,
                           struct reason reason)
{
    reason.operand = value->formula ? operand->def.name : NULL;
    refuse(value, reason);
}

struct value evaluate_prospect(const struct output *output, const struct reading_table *readings)
{
    const struct expression *expression = &output->expression;
    struct value value = {.name = output->name,
                          .unit = expression->unit,
                          .via = expression->via,
                          .formula = expression->formula,
                          .modifiers = output->modifiers,
                          .is_own_metric = output->is_own_metric,
                          .match = expression->match,
                          .is_substitute =
                              expression->is_equivalent || expression->match == MATCH_APPROXIMATE,
                          .notes = expression->notes};

    if (expression->reason.cause) {
        refuse(&value, expression->reason);
        return value;
    }
    VEC_FOR (operand, &expression->operands) {
        VEC_FOR (each, &(*operand)->parts) {
            const struct counter *part = *each;
            struct reason reason = readings ? readings->reasons[part->index] : part->reason;

            if (reason.cause)
                refuse_operand(&value, (*operand), reason);
            value.source = MAX(value.source, part->source);
            value.scope |= part->scope;
            value.is_narrowed |= part->is_narrowed;
            value.is_substitute |= part->source == SOURCE_RUSAGE;
        }
    }
    value.source = value.source ? value.source : SOURCE_SOFTWARE;
    value.scope = value.scope ? value.scope : SCOPE_ALL;
    return value;
}

/* An evaluation, narrowed to some of the sheet's rows. */
struct window {
    const struct evaluation *e;
    size_t first, end;
    bool is_total;
};

static struct number in_units(const struct planned_event *operand, uint64_t count)
{
    return operand->def.scale > 0 ? number_of_real((double)count * operand->def.scale)
                                  : number_of_count(count);
}

static uint64_t from_rusage(const struct resources *resources, const struct counter *counter)
{
    if (counter->builtin->usage == USAGE_CPU_TIME)
        return (uint64_t)(resources->user_ns + resources->system_ns);
    return counter->builtin->usage == USAGE_FAULTS ? resources->faults : resources->switches;
}

static struct reason why_starved(const struct evaluation *e)
{
    struct reason reason = reason_of("it never got a counter, which other events held",
                                     "use --passes, or count fewer events");

    return e->machine ? diagnose_add_watchdog(e->machine, reason) : reason;
}

static void keep_least_times(struct value *value, struct reading times)
{
    if (!value->has_times || (long double)times.running * (long double)value->enabled <
                                 (long double)value->running * (long double)times.enabled) {
        value->enabled = times.enabled;
        value->running = times.running;
    }
    value->has_times = true;
}

static uint64_t sum_parts(const struct window *w, const struct planned_event *operand,
                          struct value *value)
{
    struct reading sum = {0};
    uint64_t count = 0;

    VEC_FOR (part, &operand->parts) {
        struct estimate estimate = scale_counter(w->e->readings, *part, w->first, w->end);
        enum status status = estimate.is_starved  ? STATUS_UNAVAILABLE
                             : estimate.is_scaled ? STATUS_SCALED
                                                  : STATUS_COUNTED;

        if (estimate.is_starved)
            refuse_operand(value, operand, why_starved(w->e));
        value->status = MAX(value->status, status);
        if (value->has_raw && operand->parts.count > 1 && estimate.sum.is_present)
            VEC_ADD(w->e->arena, &value->parts,
                    (struct part){(*part)->pmu->name, status, in_units(operand, estimate.count)});
        if (w->e->plan->passes > 1)
            value->pass = plan_pass_of(w->e->plan, *part) + 1;
        count += estimate.count;
        reading_add(&sum, estimate.sum);
    }
    if (sum.is_present) {
        if (operand->parts.items[0]->group)
            keep_least_times(value, sum);
        value->raw = sum.count;
    } else {
        refuse_operand(value, operand,
                       reason_of("its PMU does not count on this thread or CPU",
                                 "see the total, or count all CPUs with -a"));
    }
    return count;
}

static struct number value_of_operand(const struct window *w, const struct planned_event *operand,
                                      struct value *value)
{
    const struct counter *first = operand->parts.items[0];

    if (first->source != SOURCE_RUSAGE || w->e->is_region)
        return in_units(operand, sum_parts(w, operand, value));
    if (w->e->resources && w->is_total)
        value->raw = from_rusage(w->e->resources, first);
    else
        refuse_operand(
            value, operand,
            reason_of("rusage stands in for it, and knows only the whole run", "see the total"));
    return number_of_count(value->raw);
}

static struct number compute(const struct window *w, const struct expression_node *node,
                             struct value *value);

static struct number compute_arithmetic(const struct window *w, const struct expression_node *node,
                                        struct value *value)
{
    struct number answer = {0};

    VEC_FOR (child, &node->children) {
        struct number next = compute(w, child, value);

        if (!child->symbol) {
            answer = next;
        } else if (!number_apply(child->symbol, answer, next, &answer)) {
            refuse(value, reason_of("division by zero, or a result too large",
                                    "check the divisor's own count"));
            answer = (struct number){0};
        }
    }
    return answer;
}

static struct number compute_comparison(const struct window *w, const struct expression_node *node,
                                        struct value *value)
{
    struct number a = compute(w, &node->children.items[0], value);
    struct number b = compute(w, &node->children.items[1], value);

    if (node->kind == FORMULA_MIN)
        return number_is_less(b, a) ? b : a;
    if (node->kind == FORMULA_MAX)
        return number_is_less(a, b) ? b : a;
    return number_of_count(node->kind == FORMULA_LESS ? number_is_less(a, b)
                                                      : number_is_less(b, a));
}

/* Returns the node's number. If there is none, `value` gets the reason. */
static struct number compute(const struct window *w, const struct expression_node *node,
                             struct value *value)
{
    const struct expression_node *children = node->children.items;

    switch (node->kind) {
    case FORMULA_NUMBER:
        return node->number;
    case FORMULA_EVENT:
        return value_of_operand(w, node->event, value);
    case FORMULA_ELAPSED:
        if (w->e->is_region)
            refuse(value, reason_of("a region has no elapsed time", "divide by task-clock"));
        return number_of_real((double)w->e->elapsed_ns / SECOND);
    case FORMULA_ARITHMETIC:
        return compute_arithmetic(w, node, value);
    case FORMULA_IF:
        /* The other branch may divide by zero, which is often what the condition is for. */
        return compute(w, &children[number_to_double(compute(w, &children[1], value)) ? 0 : 2],
                       value);
    default:
        return compute_comparison(w, node, value);
    }
}

static struct value value_of_output(const struct window *w, const struct output *output)
{
    struct value value = evaluate_prospect(output, w->e->readings);
    const struct db_event *builtin = output->def.builtin;

    if (!value.reason.cause) {
        value.has_raw = expression_single(&output->expression) != NULL;
        value.number = compute(w, &output->expression.root, &value);
    }
    if (builtin && !builtin->is_signed && number_to_double(value.number) < 0)
        refuse(&value, reason_of("its formula came out negative, as estimates of its operands can",
                                 "use --passes, or count a longer run"));
    value_settle(&value);
    if (!value.reason.cause)
        return value;
    return (struct value){.name = value.name,
                          .unit = value.unit,
                          .status = STATUS_UNAVAILABLE,
                          .reason = value.reason,
                          .formula = value.formula,
                          .modifiers = value.modifiers,
                          .is_own_metric = value.is_own_metric,
                          .has_times = value.has_times,
                          .enabled = value.enabled,
                          .running = value.running};
}

static value_vec values_of(const struct window *w)
{
    const struct plan *plan = w->e->plan;
    value_vec values = {arena_array(w->e->arena, plan->outputs.count, sizeof(struct value)), 0,
                        plan->outputs.count};

    if (!values.items)
        return (value_vec){0};
    VEC_FOR (output, &plan->outputs)
        values.items[values.count++] = value_of_output(w, output);
    ratios_add(plan, &values, w->e->elapsed_ns);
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
