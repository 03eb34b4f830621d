#include "result/outliers.h"

#include <math.h>

#include "base/text.h"
#include "sys/clock.h"

/*
 * An outlier is this many median absolute deviations from the median: about ten standard deviations
 * of a normal distribution. Unlike the standard deviation, neither median is moved by the outlier.
 */
enum { MIN_DEVIATIONS = 15 };

/* Smaller distances are the everyday noise of scheduling, and of counts near 0. */
#define MIN_DISTANCE_NS (10.0 * MILLISECOND)
#define MIN_DISTANCE_COUNT 1000.0

/* Outliers are worth a warning if they move the mean by this share of the median. */
#define MIN_SHIFT 0.05

struct outliers {
    size_t count;
    size_t farthest; /* The index of the sample that is farthest from the median. */
    double median;
};

static struct outliers find_outliers(struct arena *scratch, const struct value *value)
{
    const number_vec *samples = &value->samples;
    struct outliers found = {.median = number_to_double(median_of(scratch, samples))};
    number_vec distances = {0};
    double shift = 0;

    VEC_FOR (sample, samples)
        VEC_ADD(scratch, &distances,
                number_of_real(fabs(number_to_double(*sample) - found.median)));
    if (scratch->failed)
        return found;

    double usual = MIN_DEVIATIONS * number_to_double(median_of(scratch, &distances));
    double least = unit_is_time(value->unit) ? MIN_DISTANCE_NS : MIN_DISTANCE_COUNT;
    for (size_t i = 0; i < distances.count; i++) {
        double distance = distances.items[i].real;

        if (distance > distances.items[found.farthest].real)
            found.farthest = i;
        if (distance > usual && distance > least) {
            found.count++;
            shift += distance / (double)samples->count;
        }
    }
    if (shift < MIN_SHIFT * fabs(found.median))
        found.count = 0;
    return found;
}

static const char *sample_text(struct arena *arena, double number, const char *unit)
{
    if (unit_is_time(unit))
        return arena_printf(arena, "%.1f ms", number / MILLISECOND);
    return arena_printf(arena, "%.0f", number);
}

static const char *warning_about(struct arena *arena, const struct value *value)
{
    struct arena scratch = {0};

    if (value->reason.cause || value->samples.count < 3)
        return NULL;

    struct outliers found = find_outliers(&scratch, value);
    arena_free(&scratch);
    if (!found.count)
        return NULL;

    double farthest = number_to_double(value->samples.items[found.farthest]);
    const char *figures = arena_printf(arena, "%s was %s, against a median of %s", value->name,
                                       sample_text(arena, farthest, value->unit),
                                       sample_text(arena, found.median, value->unit));
    if (found.farthest == 0 && farthest > found.median)
        return arena_printf(arena,
                            "the first run is an outlier that spoils the mean: its %s. If it "
                            "filled a cache, leave it out with --warmup",
                            figures);
    return arena_printf(arena,
                        "outliers spoil the mean, in %zu of %zu runs: in run %zu, %s. Go by the "
                        "median, measure on a quiet machine, or count instructions with --simulate",
                        found.count, value->samples.count, found.farthest + 1, figures);
}

const char *outliers_warning(struct arena *arena, const struct result *result)
{
    struct value elapsed = result_time(result, TIME_ELAPSED);
    const char *warning = warning_about(arena, &elapsed);

    VEC_FOR (value, &result->counts.values)
        if (!warning)
            warning = warning_about(arena, value);
    return warning;
}
