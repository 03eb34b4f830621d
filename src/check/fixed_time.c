#include "check/fixed_time.h"

#include <math.h>
#include <sys/param.h>

#include "analyze/conditions.h"

/* The rates of the clock. The first halves the work that lasts for a fixed time. */
#define FAST_RATE 2.0
#define SLOW_RATE 0.25

/*
 * A part that is smaller than the limit could double its cost and stay within that, so it is let
 * through. These bound the limit for that purpose. The faster clock alone proves the larger share.
 */
#define LEAST_SHARE 0.01
#define MOST_SHARE 0.5

/* Each run must show this part of what the other suggests, as a runtime adapts to the clock too. */
#define AGREEMENT 0.25

/* The runs of one command. Those at another rate have no values unless they were made and ended
 * well. */
struct rates {
    const struct check_task *task;
    const struct result *usual;
    struct result fast, slow;
};

/* What the runs say of one row. A share is NAN if its run is missing. */
struct evidence {
    double limit;
    double surely_fast, fast,
        perhaps_fast; /* Against the least, the mean and the greatest count. */
    double surely_slow;
};

static int run_at_rate(struct runner *runner, const struct plan *plan, struct run_options run,
                       double rate, const struct result *usual, struct result *other,
                       struct error *error)
{
    run.turns.clock_rate = rate;
    run.timeout_ns = (int64_t)MIN((double)run.timeout_ns / MIN(rate, 1), (double)(INT64_MAX / 2));
    if (series_repeat(runner, plan, &run, &(struct series_options){0}, other, error) !=
        OUTCOME_COUNTED)
        return -ECHILD;
    if (runner->signals.stop_signal)
        return ERROR(error, ECHILD, "the command was interrupted, so it cannot be judged");
    if (result_status(other) != result_status(usual) || other->run.exit.timed_out)
        other->counts = (struct counts){0};
    counts_index_regions(runner->machine->arena, &other->counts);
    return 0;
}

/* Returns the judged value that best stands for the amount of work, or NULL. */
static const struct value *measure_of_work(const struct check_task *task, const char *region,
                                           const value_vec *values)
{
    const struct value *best = NULL;

    VEC_FOR (value, values) {
        if (value->reason.cause || !source_is_simulator(value->source) || value->is_ratio ||
            value->unit || number_to_double(value->number) <= 0 ||
            !check_limit_of(task, region, values, value))
            continue;
        if (!best || number_to_double(value->number) > number_to_double(best->number))
            best = value;
    }
    return best;
}

static void widen(const number_vec *samples, double *least, double *greatest)
{
    VEC_FOR (sample, samples) {
        *least = MIN(*least, number_to_double(*sample));
        *greatest = MAX(*greatest, number_to_double(*sample));
    }
}

static double count_in(const struct result *result, const char *region, const char *event)
{
    struct value value = result_value(result, region, event);

    return value.reason.cause ? NAN : number_to_double(value.number);
}

/* Returns the work that lasts for a fixed time, if a count of `usual` is `other` at that rate. */
static double timed_work(double usual, double other, double rate)
{
    return (other - usual) / (1 / rate - 1);
}

static struct evidence evidence_for(const struct rates *r, const char *region,
                                    const value_vec *values)
{
    const struct value *work = measure_of_work(r->task, region, values);

    if (!work)
        return (struct evidence){.limit = MOST_SHARE};

    double limit = check_limit_of(r->task, region, values, work)->share;
    double mean = number_to_double(work->number), least = mean, greatest = mean, whole = mean;
    double fast = count_in(&r->fast, region, work->name);
    double slow = count_in(&r->slow, region, work->name);

    widen(&work->samples, &least, &greatest);
    widen(&work->turn_samples, &least, &greatest);
    /* Other threads may do next to nothing, and their own share then says little. */
    if (r->usual->run.inside.count && texts_equal(region, OTHER_THREADS))
        whole += count_in(r->usual, NULL, work->name);
    return (struct evidence){.limit = MIN(MAX(limit, LEAST_SHARE), MOST_SHARE),
                             .surely_fast = timed_work(least, fast, FAST_RATE) / whole,
                             .fast = timed_work(mean, fast, FAST_RATE) / whole,
                             .perhaps_fast = timed_work(greatest, fast, FAST_RATE) / whole,
                             .surely_slow = timed_work(greatest, slow, SLOW_RATE) / whole};
}

/* Returns the share that the runs prove, or 0. */
static double proven_share(struct evidence e)
{
    if (e.surely_fast >= MOST_SHARE)
        return e.surely_fast;
    if (isnan(e.surely_slow) || e.surely_slow <= e.limit || e.fast < AGREEMENT * e.surely_slow)
        return 0;
    return e.surely_slow;
}

/* Returns whether the slower clock could tell more. */
static bool look_at_row(const struct rates *r, const char *region, const value_vec *values,
                        struct fixed_time *found)
{
    struct evidence e = evidence_for(r, region, values);

    if (!found->share)
        *found = (struct fixed_time){proven_share(e), region};
    return isnan(e.perhaps_fast) || e.perhaps_fast > AGREEMENT * e.limit;
}

static bool look_at_rows(const struct rates *r, struct fixed_time *found)
{
    bool is_in_doubt = look_at_row(r, NULL, &r->usual->counts.values, found);

    VEC_FOR (region, &r->usual->counts.regions)
        is_in_doubt |= look_at_row(r, region->name, &region->values, found);
    return is_in_doubt && !found->share;
}

int fixed_time_find(struct runner *runner, const struct plan *plan, const struct run_options *run,
                    const struct check_task *task, const struct result *result,
                    struct fixed_time *found, struct error *error)
{
    struct rates r = {task, result};

    *found = (struct fixed_time){0};
    if (!result->run.engine.turn_length || result->counts.are_benchmarks || !result->run.used.clock)
        return 0;

    int rc = run_at_rate(runner, plan, *run, FAST_RATE, result, &r.fast, error);
    if (rc < 0 || !look_at_rows(&r, found))
        return rc;
    rc = run_at_rate(runner, plan, *run, SLOW_RATE, result, &r.slow, error);
    if (rc == 0)
        look_at_rows(&r, found);
    return rc;
}

int fixed_time_refuse(struct arena *arena, const struct run_options *run, struct fixed_time found,
                      struct error *error)
{
    const char *subject = run->per_call ? "the function of --inside" : "the command";

    if (found.region)
        subject = arena_printf(arena, "'%s'", found.region);

    int rc = ERROR(error, EINVAL,
                   "%s works for a fixed time, so about %.0f%% of its count would stay the same "
                   "however slow that code became",
                   subject, 100 * MIN(found.share, 1));

    error_hint(error,
               "give the loop a fixed number of rounds, or name the function that it repeats with "
               "--inside, which is then judged for each call%s",
               found.share < MOST_SHARE ? ". A --max-increase above that share accepts it" : "");
    return rc;
}
