#include "run/ticker.h"

#include <string.h>

#include "result/evaluate.h"
#include "result/scale.h"
#include "result/trend.h"

bool ticker_open(struct ticker *t, struct open_counters *c, const struct run_options *options)
{
    *t = (struct ticker){.counters = c, .options = options, .last_ns = options->delay_ns};
    t->trends = arena_array(c->arena, c->plan->outputs.count, sizeof(*t->trends));
    return t->trends && reading_table_create(c->arena, c->plan, c->readings.targets, &t->before) &&
           reading_table_create(c->arena, c->plan, c->readings.targets, &t->difference);
}

void ticker_tick(struct ticker *t, int64_t time_ns, bool is_last)
{
    const struct reading_table *totals = &t->counters->readings;
    struct arena scratch = {0};
    struct tick tick = {.time_ns = time_ns, .length_ns = time_ns - t->last_ns};
    const struct evaluation evaluation = {
        .arena = &scratch,
        .plan = t->counters->plan,
        .readings = &t->difference,
        .elapsed_ns = tick.length_ns,
        /* A launched command's threads give their counts only as they end. */
        .per_thread = t->options->per_thread && run_attaches(t->options),
        .per_cpu = t->options->per_cpu,
    };

    for (size_t row = t->before.targets.count; row < totals->targets.count && !t->has_failed; row++)
        t->has_failed =
            !reading_table_extend(t->counters->arena, &t->before, totals->targets.items[row]) ||
            !reading_table_extend(t->counters->arena, &t->difference, totals->targets.items[row]);
    if (t->has_failed)
        return;
    /*
     * Clocks are applied to the totals, where it does not matter that each was read a moment apart.
     */
    memcpy(t->difference.cells, totals->cells,
           totals->targets.count * totals->columns * sizeof(struct reading));
    t->difference.reasons = totals->reasons;
    reading_table_apply_clocks(&t->difference, evaluation.plan);
    for (size_t i = 0; i < totals->targets.count * totals->columns; i++)
        t->difference.cells[i] = scale_next_interval(&t->before.cells[i], t->difference.cells[i]);
    t->last_ns = time_ns;
    evaluate_counts(&evaluation, &tick.counts);

    /* The last tick is short, and would look like a fall. */
    for (size_t i = 0; i < tick.counts.values.count && !is_last; i++)
        trend_add(&t->trends[i], &tick.counts.values.items[i]);
    t->counters->arena->failed |= scratch.failed;
    t->has_failed = scratch.failed || t->options->on_tick(&tick, t->options->context) < 0;
    arena_free(&scratch);
}
