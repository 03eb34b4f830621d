#include "check/turns.h"

#include <math.h>
#include <sys/param.h>

#include "analyze/enough_runs.h"

/* The other lengths, as shares of the usual one. The last two are tried only if the first matter.
 */
static const double other_lengths[] = {0.83, 1.19, 0.71, 1.37};

/* A spread below this share changes no verdict. */
#define NEGLIGIBLE_SPREAD 0.002

/* The shares of the work that lasts for a fixed time, from which check warns and refuses. */
#define NOTABLE_TIMED_SHARE 0.2
#define MOST_TIMED_SHARE 0.5

/* Leaves `other` without values if the run ended in another way, as it then tells nothing. */
static int run_again(struct runner *runner, const struct plan *plan, const struct run_options *run,
                     const struct result *result, struct result *other, struct error *error)
{
    if (series_repeat(runner, plan, run, &(struct series_options){0}, other, error) !=
        OUTCOME_COUNTED)
        return -ECHILD;
    if (runner->signals.stop_signal)
        return ERROR(error, ECHILD, "the command was interrupted, so it cannot be judged");
    if (result_status(other) != result_status(result) || other->run.exit.timed_out)
        other->counts = (struct counts){0};
    return 0;
}

/* Returns whether any of the values has a spread that matters. */
static bool widen(value_vec *values, const value_vec *others)
{
    bool matters = false;

    for (size_t i = 0; i < values->count && values->count == others->count; i++) {
        struct value *value = &values->items[i];
        double own = number_to_double(value->number);
        double other = number_to_double(others->items[i].number);

        if (value->reason.cause || others->items[i].reason.cause ||
            !source_is_simulator(value->source))
            continue;
        if (!value->has_turn_spread)
            value->turn_min = value->turn_max = own;
        value->has_turn_spread = true;
        value->turn_min = MIN(value->turn_min, other);
        value->turn_max = MAX(value->turn_max, other);
        matters |= value->turn_max - value->turn_min >
                   MAX(NEGLIGIBLE_SPREAD * fabs(own), value_floor(value) / 4.0);
    }
    return matters;
}

static bool widen_all(struct result *result, const struct result *other)
{
    bool matters = widen(&result->counts.values, &other->counts.values);

    VEC_FOR (region, &result->counts.regions) {
        const struct row *same = result_region(other, region->name);

        matters |= same && widen(&region->values, &same->values);
    }
    return matters;
}

int turns_measure_spread(struct runner *runner, const struct plan *plan, struct run_options run,
                         const struct check_task *task, struct result *result, struct error *error)
{
    bool matters = false;

    for (size_t i = 0; result->run.used.turns && i < ARRAY_SIZE(other_lengths); i++) {
        struct result other;

        if ((i == ARRAY_SIZE(other_lengths) / 2 && !matters) ||
            (!task->updates && (!task->baseline || check_is_settled(task, result))))
            break;
        run.turns.length = (unsigned)(result->run.engine.turn_length * other_lengths[i]);

        int rc = run_again(runner, plan, &run, result, &other, error);
        if (rc < 0)
            return rc;
        matters = widen_all(result, &other);
    }
    return 0;
}

/* Returns the value that best stands for the amount of work, or NULL. */
static const struct value *measure_of_work(const value_vec *values)
{
    const struct value *best = NULL;

    VEC_FOR (value, values) {
        if (value->reason.cause || !source_is_simulator(value->source) || value->is_ratio ||
            value->unit || number_to_double(value->number) <= 0)
            continue;
        if (!best || number_to_double(value->number) > number_to_double(best->number))
            best = value;
    }
    return best;
}

int turns_try_faster_clock(struct runner *runner, const struct plan *plan, struct run_options run,
                           struct result *result, bool *is_timed, struct error *error)
{
    const struct value *work = measure_of_work(&result->counts.values);
    struct result hurried;

    *is_timed = false;
    if (!work || !result->run.engine.turn_length || result->counts.are_benchmarks ||
        !result->run.used.clock)
        return 0;
    run.turns.has_fast_clock = true;

    int rc = run_again(runner, plan, &run, result, &hurried, error);
    if (rc < 0)
        return rc;

    struct value less = result_value(&hurried, NULL, work->name);
    double least = work->has_turn_spread ? work->turn_min : number_to_double(work->number);

    if (work->samples.count)
        least = MIN(least, number_to_double(spread_of(&work->samples).min));

    /* At twice the rate, the part that lasts for a fixed time is halved. */
    double share = less.reason.cause ? 0 : 2 * (1 - number_to_double(less.number) / least);
    struct arena *arena = runner->machine->arena;

    *is_timed = share >= MOST_TIMED_SHARE;
    if (!*is_timed && share >= NOTABLE_TIMED_SHARE)
        VEC_ADD(arena, &result->run.warnings,
                arena_printf(arena,
                             "about %.0f%% of the work lasts for a fixed time, so a regression in "
                             "that part would not show; give it a fixed number of rounds",
                             100 * share));
    return 0;
}

int turns_refuse_timed(const struct run_options *run, struct error *error)
{
    int rc = ERROR(error, EINVAL,
                   "%s works for a fixed time, so its counts would stay the same however slow its "
                   "code became",
                   run->per_call ? "the function of --inside" : "the command");

    error_hint(error, "give it a fixed number of rounds, or name the function that it repeats with "
                      "--inside, which is then judged for each call");
    return rc;
}
