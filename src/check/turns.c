#include "check/turns.h"

#include <sys/param.h>

#include "analyze/enough_runs.h"
#include "analyze/thread_order.h"

static size_t lengths_in(const struct result *result)
{
    size_t most = 0;

    VEC_FOR (value, &result->counts.values)
        most = MAX(most, value->turn_samples.count);
    return most;
}

static bool baseline_needs_length(const struct check_task *task, const struct result *so_far,
                                  unsigned tried)
{
    if (!so_far->run.used.turns)
        return false;
    if (!order_matters_in(task, so_far))
        return tried < LENGTHS_TO_SEE_ORDER;
    return tried < MAX(LENGTHS_IF_ORDER_MATTERS, task->runs) ||
           (tried < MOST_LENGTHS && order_needs_more_lengths(task, so_far));
}

static bool verdict_needs_length(const struct check_task *task, const struct result *so_far,
                                 unsigned tried)
{
    size_t most = so_far->run.used.turns ? LENGTHS_TO_SEE_ORDER : 0;

    if (order_matters_in(task, task->baseline) || order_matters_in(task, so_far))
        most = MAX(MAX(LENGTHS_IF_ORDER_MATTERS, task->runs), lengths_in(task->baseline));
    if (tried >= most)
        return false;

    enum check_verdict verdict = check_verdict_so_far(task, so_far);
    return verdict == CHECK_INCONCLUSIVE ||
           (verdict == CHECK_REGRESSION && tried < LENGTHS_FOR_REGRESSION);
}

bool turns_need_length(const struct check_task *task, const struct result *so_far, unsigned tried)
{
    if (!so_far->run.engine.turn_length)
        return false;
    if (task->updates)
        return baseline_needs_length(task, so_far, tried);
    return task->baseline && verdict_needs_length(task, so_far, tried);
}

/* Steps of the golden ratio cover 70% to 140% of the usual length evenly, however many are made. */
unsigned turns_other_length(const struct result *so_far, unsigned tried)
{
    uint64_t place = (tried + UINT64_C(1)) * 618034 % 1000000;

    return (unsigned)(so_far->run.engine.turn_length * (0.7 + 0.7 * (double)place / 1e6));
}

static void add_to_values(struct arena *arena, const value_vec *run, value_vec *total)
{
    for (size_t i = 0; i < total->count && total->count == run->count; i++)
        if (!total->items[i].reason.cause && !run->items[i].reason.cause &&
            source_is_simulator(run->items[i].source))
            VEC_ADD(arena, &total->items[i].turn_samples, run->items[i].number);
}

void turns_add_samples(struct arena *arena, const struct result *run, struct result *total)
{
    add_to_values(arena, &run->counts.values, &total->counts.values);
    VEC_FOR (row, &run->counts.regions) {
        struct row *same = (struct row *)result_region(total, row->name);

        if (same)
            add_to_values(arena, &row->values, &same->values);
    }
}
