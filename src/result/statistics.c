#include "result/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double student_t(size_t degrees)
{
    static const double table[] = {
        12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836, 2.446911851,
        2.364624252,  2.306004135, 2.262157163, 2.228138852, 2.200985160, 2.178812830,
        2.160368656,  2.144786688, 2.131449546, 2.119905299, 2.109815578, 2.100922040,
        2.093024054,  2.085963447, 2.079613845, 2.073873068, 2.068657610, 2.063898562,
        2.059538553,  2.055529439, 2.051830516, 2.048407142, 2.045229642, 2.042272456};
    const double z = 1.959963984540054;
    const double s = z * z;
    const double n = (double)degrees;

    if (degrees <= ARRAY_SIZE(table))
        return table[degrees - 1];
    /* From here on, the Cornish-Fisher expansion is good to eight digits. */
    return z *
           (1 + ((s + 1) / 4 + (((5 * s + 16) * s + 3) / 96 +
                                ((((3 * s + 19) * s + 17) * s - 15) / 384 +
                                 ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160 / n) /
                                    n) /
                                   n) /
                    n);
}

static struct number mean_of(const number_vec *samples)
{
    struct number sum = {0};
    int64_t count = (int64_t)samples->count;
    double first = number_to_double(samples->items[0]);
    double excess = 0;

    VEC_FOR (sample, samples) {
        number_apply('+', sum, *sample, &sum);
        excess += number_to_double(*sample) - first;
    }
    if (!sum.is_real && sum.integer % count == 0)
        return (struct number){.integer = sum.integer / count};
    return number_of_real(first + excess / (double)count);
}

static double covariance(const number_vec *a, const number_vec *b)
{
    double mean_a = number_to_double(mean_of(a));
    double mean_b = number_to_double(mean_of(b));
    double sum = 0;

    for (size_t i = 0; i < a->count; i++)
        sum += (number_to_double(a->items[i]) - mean_a) * (number_to_double(b->items[i]) - mean_b);
    return a->count > 1 ? sum / (double)(a->count - 1) : 0;
}

static bool has_negative(const number_vec *samples)
{
    VEC_FOR (sample, samples)
        if (number_to_double(*sample) < 0)
            return true;
    return false;
}

static struct interval stop_at_zero(struct interval interval, const number_vec *a,
                                    const number_vec *b)
{
    if (interval.low < 0 && !has_negative(a) && !has_negative(b))
        interval.low = 0;
    return interval;
}

struct spread spread_of(const number_vec *samples)
{
    struct spread spread = {samples->count,
                            mean_of(samples),
                            samples->items[0],
                            samples->items[0],
                            covariance(samples, samples),
                            {0}};
    double mean = number_to_double(spread.mean);

    VEC_FOR (sample, samples) {
        if (number_is_less(*sample, spread.min))
            spread.min = *sample;
        if (number_is_less(spread.max, *sample))
            spread.max = *sample;
    }
    if (spread.count > 1) {
        double margin = student_t(spread.count - 1) * sqrt(spread.variance / (double)spread.count);

        spread.interval =
            stop_at_zero((struct interval){true, mean - margin, mean + margin}, samples, samples);
    }
    return spread;
}

double spread_deviation(struct spread spread)
{
    return sqrt(spread.variance);
}

static int by_size(const void *a, const void *b)
{
    const struct number *x = a;
    const struct number *y = b;

    return number_is_less(*y, *x) - number_is_less(*x, *y);
}

struct number median_of(struct arena *arena, const number_vec *samples)
{
    size_t count = samples->count;
    struct number *sorted = arena_array(arena, count, sizeof(*sorted));

    if (!sorted)
        return (struct number){0};
    memcpy(sorted, samples->items, count * sizeof(*sorted));
    qsort(sorted, count, sizeof(*sorted), by_size);
    return mean_of(&(number_vec){.items = &sorted[(count - 1) / 2], .count = 2 - count % 2});
}

/* The variances and the covariance are those of the two means. */
static struct interval fieller(double base, double other, double of_base, double of_other,
                               double of_both, size_t degrees)
{
    double t = student_t(degrees);
    double g = t * t * of_base / (base * base);

    if (base == 0 || g >= 1)
        return (struct interval){0};

    double ratio = other / base;
    double square = of_other - 2 * ratio * of_both + ratio * ratio * of_base -
                    (of_base > 0 ? g * (of_other - of_both * of_both / of_base) : 0);
    double margin = square > 0 ? t * sqrt(square) / fabs(base) : 0;
    double middle = ratio - t * t * of_both / (base * base);

    return (struct interval){true, (middle - margin) / (1 - g), (middle + margin) / (1 - g)};
}

struct interval ratio_of_pairs(const number_vec *base, const number_vec *other)
{
    double count = (double)base->count;

    if (base->count < 2)
        return (struct interval){0};
    return stop_at_zero(fieller(number_to_double(mean_of(base)), number_to_double(mean_of(other)),
                                covariance(base, base) / count, covariance(other, other) / count,
                                covariance(base, other) / count, base->count - 1),
                        base, other);
}

struct interval ratio_of_series(const number_vec *base, const number_vec *other)
{
    struct spread a = spread_of(base);
    struct spread b = spread_of(other);
    double of_a = (a.variance > 0 ? a : b).variance / (double)a.count;
    double of_b = (b.variance > 0 ? b : a).variance / (double)b.count;
    size_t degrees = a.variance > 0 ? a.count - 1 : b.count - 1;

    if (a.count + b.count == 2)
        return (struct interval){0};
    /* Welch's degrees of freedom are worked out in shares, as a variance's square may overflow. */
    double share = of_a / (of_a + of_b);
    if (a.variance > 0 && b.variance > 0 && isfinite(share))
        degrees = (size_t)(1e-9 + 1 / (share * share / (double)(a.count - 1) +
                                       (1 - share) * (1 - share) / (double)(b.count - 1)));
    return stop_at_zero(fieller(number_to_double(a.mean), number_to_double(b.mean), of_a, of_b, 0,
                                degrees ? degrees : 1),
                        base, other);
}

struct interval ratio_of_like_series(const number_vec *base, const number_vec *other)
{
    struct spread a = spread_of(base);
    struct spread b = spread_of(other);
    size_t degrees = a.count + b.count - 2;

    if (!degrees)
        return (struct interval){0};

    double variance =
        (a.variance * (double)(a.count - 1) + b.variance * (double)(b.count - 1)) / (double)degrees;
    return stop_at_zero(fieller(number_to_double(a.mean), number_to_double(b.mean),
                                variance / (double)a.count, variance / (double)b.count, 0, degrees),
                        base, other);
}

bool stopping_looks(const struct stopping *stopping, size_t rounds)
{
    return rounds >= MIN_ROUNDS && rounds >= stopping->next_look;
}

bool stopping_decide(struct stopping *stopping, size_t rounds, double widest, double threshold)
{
    enum { FIRST_SOUND_LOOK = 10 };
    bool was_tight = stopping->was_tight;

    stopping->was_tight = rounds >= FIRST_SOUND_LOOK && widest <= threshold / 2;
    stopping->next_look = rounds < FIRST_SOUND_LOOK ? FIRST_SOUND_LOOK : rounds + rounds / 2;
    /* Counts that do not vary at all gain nothing from more rounds. */
    return widest == 0 || (was_tight && stopping->was_tight);
}
