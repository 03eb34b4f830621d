#include "result/compute.h"

#include <sys/param.h>

#include "plan/diagnose.h"
#include "plan/per_core.h"
#include "result/core_time.h"
#include "result/scale.h"
#include "sys/clock.h"

#define DID_NOT_RUN reason_of("the program did not run in this time", "count a longer time")

void value_refuse_operand(struct value *value, const struct planned_event *operand,
                          struct reason reason)
{
    reason.operand = value->formula ? operand->def.name : NULL;
    value_refuse(value, reason);
}

static struct number in_units(const struct planned_event *operand, uint64_t count)
{
    return operand->def.scale > 0 ? number_of_real((double)count * operand->def.scale)
                                  : number_of_count(count);
}

static uint64_t from_rusage(const struct resources *resources, const struct counter *counter)
{
    switch (counter->builtin->usage) {
    case USAGE_CPU_TIME:
        return (uint64_t)(resources->user_ns + resources->system_ns);
    case USAGE_USER_TIME:
        return (uint64_t)resources->user_ns;
    case USAGE_SYSTEM_TIME:
        return (uint64_t)resources->system_ns;
    case USAGE_MAX_RSS:
        return (uint64_t)resources->max_rss_bytes;
    case USAGE_FAULTS:
        return resources->faults;
    default:
        return resources->switches;
    }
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

static void check_missing_cores(const struct window *w, const struct planned_event *operand,
                                struct value *value)
{
    struct reason reason = operand->missing;
    pmu_vec cores = {0};

    VEC_FOR (part, &operand->parts)
        VEC_ADD(w->evaluation->arena, &cores, (*part)->pmu);
    reason.operand = value->formula ? operand->def.name : NULL;
    core_time_check_total(w, &cores, reason, value);
}

static uint64_t sum_parts(const struct window *w, const struct planned_event *operand,
                          struct value *value)
{
    struct reading sum = {0};
    uint64_t count = 0;

    VEC_FOR (part, &operand->parts) {
        struct estimate estimate = scale_counter(w->evaluation->readings, *part, w->first, w->end);
        enum status status = estimate.is_scaled ? STATUS_SCALED : STATUS_COUNTED;

        if (estimate.is_starved) {
            status = STATUS_UNAVAILABLE;
            value_refuse_operand(value, operand, why_starved(w->evaluation));
        }
        value->status = MAX(value->status, status);
        if (value->has_raw && counter_is_hybrid(*part) && estimate.sum.is_present &&
            (operand->parts.count > 1 || operand->missing.cause))
            VEC_ADD(w->evaluation->arena, &value->parts,
                    (struct part){(*part)->pmu->name, status, in_units(operand, estimate.count)});
        if (w->evaluation->plan->passes > 1)
            value->pass = plan_pass_of(w->evaluation->plan, *part) + 1;
        count += estimate.count;
        reading_add(&sum, estimate.sum);
    }
    if (operand->missing.cause)
        check_missing_cores(w, operand, value);
    if (sum.is_present) {
        if (operand->parts.items[0]->group)
            keep_least_times(value, sum);
        value->raw = sum.count;
    } else {
        value_refuse_operand(value, operand,
                             reason_of("its PMU does not count on this thread or CPU",
                                       "see the total, or count all CPUs with -a"));
    }
    return count;
}

static struct number value_of_operand(const struct window *w, const struct planned_event *operand,
                                      struct value *value)
{
    const struct counter *first = operand->parts.items[0];

    if (first->source != SOURCE_RUSAGE ||
        (w->evaluation->is_region && first->builtin->usage == USAGE_SWITCHES))
        return in_units(operand, sum_parts(w, operand, value));
    if (w->evaluation->resources && w->is_total && !w->evaluation->is_region)
        value->raw = from_rusage(w->evaluation->resources, first);
    else
        value_refuse_operand(
            value, operand,
            reason_of(event_is_resource(first->builtin)
                          ? "the kernel tells it only of the whole run"
                          : "rusage stands in for it, and knows only the whole run",
                      "see the total"));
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
            value_refuse(value, value->has_times && !value->enabled
                                    ? DID_NOT_RUN
                                    : reason_of("division by zero, or a result too large",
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

/* The cores of a hybrid CPU that have been added up so far. */
struct core_sum {
    struct number total;
    double weight;
    pmu_vec cores;         /* Those that the total covers. */
    struct reason missing; /* Why another is not among them. */
};

/* Adds one kind of core to `sum`, and returns that core's own share of the value. */
static struct part add_core(const struct window *w, const struct core_expression *core,
                            bool is_weighted, struct core_sum *sum, struct value *value)
{
    struct arena *arena = w->evaluation->arena;
    const struct pmu *pmu = core->core;
    struct part part = {.pmu = pmu->name,
                        .status = is_weighted ? STATUS_UNAVAILABLE : STATUS_COUNTED};
    struct value own = {.formula = value->formula};
    double weight = is_weighted ? number_to_double(compute(w, &core->weight.root, &own)) : 1;
    struct number number = compute(w, &core->value.root, &own);
    struct core_time time = core_time_on(w, &(pmu_vec){&pmu, 1, 1}, &own);

    value->pass = MAX(value->pass, own.pass);
    if ((time.is_known && !time.inside) || (weight == 0 && !own.enabled)) {
        VEC_ADD(arena, &sum->cores, pmu);
        return part;
    }
    part.number = number;
    part.status = own.status;
    if (is_weighted && time.is_known)
        part.time_share = (double)time.inside / ((double)time.inside + (double)time.outside);
    if (own.has_times)
        keep_least_times(value, (struct reading){.enabled = own.enabled, .running = own.running});
    if (own.reason.cause) {
        sum->missing = own.reason;
        return part;
    }
    VEC_ADD(arena, &sum->cores, pmu);
    number_apply('+', sum->total,
                 is_weighted ? number_of_real(weight * number_to_double(part.number)) : part.number,
                 &sum->total);
    sum->weight += weight;
    value->status = MAX(value->status, own.status);
    return part;
}

static struct number compute_per_core(const struct window *w, const struct per_core *per_core,
                                      bool keeps_parts, struct value *value)
{
    struct core_sum sum = {.missing = per_core->missing};

    VEC_FOR (core, &per_core->cores) {
        if (core->value.reason.cause)
            continue;

        struct part part = add_core(w, core, per_core->is_weighted, &sum, value);
        if (keeps_parts)
            VEC_ADD(w->evaluation->arena, &value->parts, part);
    }
    if (sum.missing.cause)
        core_time_check_total(w, &sum.cores, sum.missing, value);
    if (!per_core->is_weighted)
        return sum.total;
    if (sum.weight > 0)
        return number_of_real(number_to_double(sum.total) / sum.weight);
    value_refuse(value, DID_NOT_RUN);
    return (struct number){0};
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
        if (w->evaluation->is_region)
            value_refuse(value, reason_of("a region has no elapsed time", "divide by task-clock"));
        return number_of_real((double)w->evaluation->elapsed_ns / SECOND);
    case FORMULA_ARITHMETIC:
        return compute_arithmetic(w, node, value);
    case FORMULA_PER_CORE:
        return compute_per_core(w, node->per_core, false, value);
    case FORMULA_IF:
        /* The other branch may divide by zero, which is often what the condition is for. */
        return compute(w, &children[number_to_double(compute(w, &children[1], value)) ? 0 : 2],
                       value);
    default:
        return compute_comparison(w, node, value);
    }
}

void compute_value(const struct window *window, const struct expression *expression,
                   struct value *value)
{
    value->has_raw = expression->root.kind == FORMULA_EVENT;
    if (expression->root.kind == FORMULA_PER_CORE)
        value->number = compute_per_core(window, expression->root.per_core, true, value);
    else
        value->number = compute(window, &expression->root, value);
    core_time_describe(window, expression, value);
}
