#include "analyze/repeatable.h"

#include <fnmatch.h>
#include <math.h>
#include <sys/param.h>

#include "analyze/comparison.h"

/* Runs that differ by this share of an event's floor can change no verdict. */
#define NOISE_IN_FLOOR 0.25

bool result_is_simulated(const struct result *result)
{
    bool has_counted = false;

    VEC_FOR (value, &result->counts.values) {
        if (value->reason.cause)
            continue;
        if (!source_is_simulator(value->source))
            return false;
        has_counted = true;
    }
    return has_counted;
}

/* Returns the distance between the least and the greatest sample, as a share of the larger. */
static double range_of(const struct value *value)
{
    if (value->reason.cause || value->samples.count < 2)
        return 0;

    struct spread spread = spread_of(&value->samples);
    double min = number_to_double(spread.min);
    double max = number_to_double(spread.max);
    return max > min ? (max - min) / MAX(fabs(min), fabs(max)) : 0;
}

double repeat_tolerance_of(const struct value *value)
{
    double floor = value_floor(value) * NOISE_IN_FLOOR;

    return MAX(REPEAT_TOLERANCE, floor / MAX(fabs(number_to_double(value->number)), 1));
}

static const struct value *first_varying(const value_vec *values)
{
    VEC_FOR (value, values)
        if (source_is_simulator(value->source) && range_of(value) > repeat_tolerance_of(value))
            return value;
    return NULL;
}

static const struct value *varying_value(const struct result *result)
{
    const struct value *value = first_varying(&result->counts.values);

    VEC_FOR (region, &result->counts.regions)
        if (!value)
            value = first_varying(&region->values);
    return value;
}

bool result_varies(const struct result *result)
{
    return varying_value(result);
}

/* Did a function run whose name fits one of the patterns? The list ends with NULL. */
static bool has_run(const struct result *result, const char *const *patterns)
{
    for (; *patterns; patterns++)
        VEC_FOR (value, &result->counts.values)
            VEC_FOR (function, &value->functions)
                if (fnmatch(*patterns, function->name, 0) == 0)
                    return true;
    return false;
}

/*
 * The simulator sees what a program asks of the kernel. It does not see the vDSO's clock, nor the
 * few random bytes that every program is given.
 */
static const char *likely_cause(struct arena *arena, const struct result *result)
{
    static const char *const clocks[] = {"*clock_gettime*", "*gettimeofday", "__vdso_time", NULL};
    const struct run_info *run = &result->run;
    const char *causes = NULL;

    if (run->used.random_bytes)
        causes = "random bytes, which --stable=full seeds";
    if (run->used.lost_order)
        causes = arena_join(arena, causes, ", or ",
                            "a thread that ran out of turn, as after SIGKILL or SIGSTOP");
    if (run->used.outside)
        causes = arena_join(arena, causes, ", or ",
                            "a wait for the kernel or for something outside the command");
    if (run->engine.turn_length)
        return arena_join(arena, causes, ", or ", "the date, its pid, or a file that changes");
    if (run->used.threads)
        causes =
            arena_join(arena, causes, ", or ", "the order of its threads, which --stable fixes");
    if (run->used.clock || has_run(result, clocks))
        causes = arena_join(arena, causes, ", or ", "the clock, which it reads");
    if (run->stability == STABILITY_OFF)
        causes = arena_join(arena, causes, ", or ", "random addresses, which --stable fixes");
    return causes ? causes : "the clock, its pid, other processes, or a file that it changes";
}

const char *variation_warning(struct arena *arena, const struct result *result)
{
    const struct value *value = varying_value(result);

    if (!value)
        return NULL;
    return arena_printf(arena, "%s varies by %.2g%% over %zu runs. The likely cause is %s",
                        value->name, 100 * range_of(value), value->samples.count,
                        likely_cause(arena, result));
}
