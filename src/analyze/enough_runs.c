#include "analyze/enough_runs.h"

#include <math.h>
#include <sys/param.h>

#include "analyze/repeatable.h"
#include "analyze/thread_order.h"

/* The runs that show whether a simulated count repeats, and that measure one that does not. */
enum { RUNS_TO_SEE_REPEAT = 3, RUNS_IF_VARYING = 10, MIN_NATIVE_RUNS = 5 };

/* A native count wavers by about this share, or by this many events, even when it is warm. */
#define NATIVE_TOLERANCE 0.02
enum { NATIVE_SLACK = 10 };

/* A cold run lies this many times further from the others than they lie from each other. */
enum { COLD_DISTANCE = 3 };

enum check_verdict check_verdict_so_far(const struct check_task *task, const struct result *so_far)
{
    struct check_result checked = {.result = *so_far};
    struct arena scratch = {0};
    struct error ignored;
    int rc = check_judge(&scratch, task, &checked, &ignored);

    arena_free(&scratch);
    return rc < 0 ? CHECK_PASS : checked.verdict;
}

bool check_is_settled(const struct check_task *task, const struct result *so_far)
{
    return check_verdict_so_far(task, so_far) == CHECK_PASS;
}

unsigned check_runs_needed(const struct check_task *task, const struct result *so_far)
{
    unsigned baseline_runs = task->baseline ? task->baseline->runs : 0;
    unsigned runs = so_far->runs;

    if (!result_is_simulated(so_far))
        return task->runs ? task->runs : MAX(baseline_runs, MIN_NATIVE_RUNS);
    if (task->runs > 1 || (task->runs && task->updates))
        return task->runs;
    if (task->updates || !task->baseline)
        return result_varies(so_far) ? MAX(baseline_runs, RUNS_IF_VARYING) : RUNS_TO_SEE_REPEAT;
    /* Runs with other lengths of a turn follow, and tell more than repeats would. */
    if (so_far->run.engine.turn_length && order_matters_in(task, task->baseline))
        return runs;

    bool baseline_varies = result_varies(task->baseline);
    bool may_stop_at_one = task->runs || !baseline_varies;
    if (runs == 1)
        return may_stop_at_one && check_is_settled(task, so_far) ? 1 : RUNS_TO_SEE_REPEAT;
    if (check_is_settled(task, so_far) || (!baseline_varies && !result_varies(so_far)))
        return runs;
    return MAX(baseline_varies ? baseline_runs : 0, RUNS_IF_VARYING);
}

static bool first_stands_apart(const struct value *value)
{
    if (value->reason.cause || value->samples.count < 2)
        return false;

    number_vec later = {.items = value->samples.items + 1, .count = value->samples.count - 1};
    struct spread spread = spread_of(&later);
    double mean = number_to_double(spread.mean);
    double range = number_to_double(spread.max) - number_to_double(spread.min);
    double noise = source_is_simulator(value->source)
                       ? repeat_tolerance_of(value) * fabs(mean)
                       : MAX(NATIVE_TOLERANCE * fabs(mean), NATIVE_SLACK);

    return fabs(number_to_double(value->samples.items[0]) - mean) >
           MAX(COLD_DISTANCE * range, noise);
}

static bool any_stands_apart(const struct check_task *task, const char *region,
                             const value_vec *values)
{
    VEC_FOR (value, values)
        if (check_limit_of(task, region, values, value) && first_stands_apart(value))
            return true;
    return false;
}

bool check_first_run_was_cold(const struct check_task *task, const struct result *so_far)
{
    struct value elapsed = result_time(so_far, TIME_ELAPSED);

    VEC_FOR (region, &so_far->counts.regions)
        if (any_stands_apart(task, region->name, &region->values))
            return true;
    return any_stands_apart(task, NULL, &so_far->counts.values) ||
           (limits_find(&task->limits, "elapsed") && first_stands_apart(&elapsed));
}
