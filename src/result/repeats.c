#include "result/repeats.h"

#include <sys/param.h>

#include "result/ratios.h"

/* A mean of the runs that happened to give a number would be no mean of the runs. */
static void add_value(struct arena *arena, struct value *total, struct reading *sum,
                      const struct value *value)
{
    if (total->reason.cause)
        return;
    if (value->reason.cause) {
        *total = (struct value){.name = total->name,
                                .unit = total->unit,
                                .formula = total->formula,
                                .is_own_metric = total->is_own_metric,
                                .status = STATUS_UNAVAILABLE,
                                .reason = reason_copy(arena, value->reason)};
        return;
    }
    total->status = MAX(total->status, value->status);
    total->parts.count = 0;
    VEC_ADD(arena, &total->samples, value->number);
    reading_add(sum, (struct reading){.count = value->raw, value->enabled, value->running});
}

static void add_warnings(struct arena *arena, string_vec *total, const string_vec *warnings)
{
    enum { MAX_WARNINGS = 8 };

    VEC_FOR (warning, warnings)
        if (total->count < MAX_WARNINGS && !name_find(total, *warning))
            VEC_ADD(arena, total, arena_keep(arena, *warning));
}

void repeats_add(struct arena *arena, struct repeats *repeats, const struct result *run)
{
    struct result *total = &repeats->result;

    if (!total->runs) {
        *total = *run;
        repeats->sums = arena_array(arena, run->counts.values.count, sizeof(struct reading));
    }
    if (!repeats->sums)
        return;
    total->runs++;
    for (size_t i = 0; i < total->counts.values.count; i++)
        add_value(arena, &total->counts.values.items[i], &repeats->sums[i],
                  &run->counts.values.items[i]);
    for (enum time time = 0; time < TIMES; time++)
        if (result_has_time(run, time))
            VEC_ADD(arena, &total->time_samples[time],
                    (struct number){.integer = run->run.times[time]});
    add_warnings(arena, &total->run.warnings, &run->run.warnings);
}

void repeats_finish(struct repeats *repeats, const struct plan *plan, unsigned runs)
{
    struct result *result = &repeats->result;
    value_vec *values = &result->counts.values;

    for (size_t i = 0; i < values->count; i++) {
        struct value *value = &values->items[i];

        value->ratio_label = NULL;
        if (value->reason.cause)
            continue;
        value->samples.count = runs;
        value->number = spread_of(&value->samples).mean;
        value->raw = (repeats->sums[i].count + result->runs / 2) / result->runs;
        value->enabled = repeats->sums[i].enabled / result->runs;
        value->running = repeats->sums[i].running / result->runs;
        value_settle(value);
    }
    for (enum time time = 0; time < TIMES; time++) {
        if (!result->time_samples[time].count)
            continue;
        result->time_samples[time].count = runs;
        result->run.times[time] =
            (int64_t)(number_to_double(spread_of(&result->time_samples[time]).mean) + 0.5);
    }
    result->runs = runs;
    ratios_add(plan, values, result->run.times[TIME_ELAPSED] - result->delay_ns);
}
