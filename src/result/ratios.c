#include "result/ratios.h"

/* Under any name: PAPI_TOT_INS is `instructions` too. */
static bool counts_event(const struct output *output, const struct value *value, uint16_t event)
{
    const struct planned_event *operand = expression_single(&output->expression);

    if (source_is_simulator(value->source))
        return output->def.builtin == &db_events[event];
    return !value->reason.cause && operand && operand->def.builtin == &db_events[event] &&
           !operand->def.pmu;
}

/* User-mode cycles over all-mode time would be no frequency, so the scopes must agree. */
static double denominator_of(const struct plan *plan, const value_vec *values,
                             const struct db_ratio *ratio, const struct value *above)
{
    for (size_t i = 0; i < values->count; i++)
        if (counts_event(&plan->outputs.items[i], &values->items[i], ratio->denominator) &&
            values->items[i].scope == above->scope &&
            source_is_simulator(values->items[i].source) == source_is_simulator(above->source))
            return number_to_double(values->items[i].number);
    return 0;
}

void ratios_add(const struct plan *plan, value_vec *values, int64_t elapsed_ns)
{
    for (size_t i = 0; i < values->count; i++) {
        struct value *value = &values->items[i];

        DB_FOR (ratio, db_ratios, db_all_ratios) {
            if (!counts_event(&plan->outputs.items[i], value, ratio->numerator))
                continue;
            double below = ratio->denominator == DB_NONE
                               ? (double)elapsed_ns
                               : denominator_of(plan, values, ratio, value);
            if (below > 0) {
                value->ratio = ratio->factor * number_to_double(value->number) / below;
                value->ratio_label = db_string(ratio->label);
            }
        }
    }
}
