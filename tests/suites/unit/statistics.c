#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "result/outliers.h"

/* The references are SciPy's: t.ppf, t.interval, and the roots of ttest_1samp and ttest_ind. */
#define ASSERT_NEAR(a, b) assert_true(fabs((a) - (b)) < 1e-7)

static number_vec series(struct arena *arena, const int *values)
{
    number_vec samples = {0};

    for (; *values; values++)
        VEC_ADD(arena, &samples, (struct number){.integer = *values});
    return samples;
}

static void intervals_match_the_reference(void **state)
{
    number_vec a = series(*state, (int[]){102, 98, 110, 95, 101, 99, 104, 97, 0});
    number_vec b = series(*state, (int[]){109, 103, 118, 99, 108, 107, 109, 105, 0});
    number_vec c = series(*state, (int[]){111, 125, 99, 131, 118, 0});
    struct spread spread = spread_of(&a);

    ASSERT_NEAR(spread.mean.real, 100.75);
    ASSERT_NEAR(spread_deviation(spread), 4.713203338949606);
    ASSERT_NEAR(spread.interval.low, 96.80966340171375);
    ASSERT_NEAR(spread.interval.high, 104.69033659828625);
    ASSERT_NEAR(ratio_of_pairs(&a, &b).low, 1.051836481047591);
    ASSERT_NEAR(ratio_of_pairs(&a, &b).high, 1.0769993787156644);
    ASSERT_NEAR(ratio_of_series(&a, &c).low, 0.9990630475745532);
    ASSERT_NEAR(ratio_of_series(&a, &c).high, 1.3244471366480557);
    ASSERT_NEAR(ratio_of_like_series(&a, &c).low, 1.0525335582556827);
    ASSERT_NEAR(ratio_of_like_series(&a, &c).high, 1.2758796850634524);
    ASSERT_NEAR(student_t(31), 2.0395134463964077);
    ASSERT_NEAR(student_t(1000), 1.9623390808264074);
}

/* The density, integrated by the midpoint rule, must give 95% within each tabulated value. */
static void every_quantile_holds_95_percent(void **state)
{
    (void)state;
    for (int degrees = 1; degrees <= 40; degrees++) {
        double step = student_t((size_t)degrees) / 20000;
        double area = 0;

        for (int i = 0; i < 20000; i++)
            area += step * pow(1 + pow((i + 0.5) * step, 2) / degrees, -(degrees + 1) / 2.0);
        ASSERT_NEAR(2 * area * tgamma((degrees + 1) / 2.0) / tgamma(degrees / 2.0) /
                        sqrt(degrees * M_PI),
                    0.95);
    }
}

/* About 1, and skewed to the right as times are. */
static double noise(unsigned short *seed, double size)
{
    return exp(size * sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed)));
}

/* Both commands drift together, and the second takes 1.02 times as long. */
static bool stops_on_the_truth(unsigned short *seed, double size, size_t *rounds)
{
    enum { BUDGET = 400 };
    struct number a[BUDGET];
    struct number b[BUDGET];
    struct stopping stopping = {0};

    for (size_t n = 1;; n++) {
        double drift = 100 + 10 * sin((double)n / 20);

        a[n - 1] = number_of_real(drift * noise(seed, size));
        b[n - 1] = number_of_real(1.02 * drift * noise(seed, size));
        if (n < BUDGET && !stopping_looks(&stopping, n))
            continue;

        struct interval ratio = ratio_of_pairs(&(number_vec){a, n, n}, &(number_vec){b, n, n});
        if (n == BUDGET ||
            stopping_decide(&stopping, n, (ratio.high - ratio.low) / (ratio.high + ratio.low),
                            0.01)) {
            *rounds += n;
            return ratio.low <= 1.02 && 1.02 <= ratio.high;
        }
    }
}

static void intervals_cover_the_truth_although_runs_stop_early(void **state)
{
    enum { TRIALS = 3000 };
    static const double sizes[] = {0.002, 0.006, 0.01, 0.02, 0.1};
    unsigned short seed[3] = {1, 2, 3};

    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
        size_t covered = 0;
        size_t rounds = 0;

        for (int trial = 0; trial < TRIALS; trial++)
            covered += stops_on_the_truth(seed, sizes[i], &rounds);
        print_message("# noise %g: %.1f%% covered, in %zu rounds\n", sizes[i],
                      100.0 * (double)covered / TRIALS, rounds / TRIALS);
        assert_in_range(covered, TRIALS * 935 / 1000, TRIALS * 965 / 1000);
        assert_true(sizes[i] > 0.05 || rounds / TRIALS < 300);
    }
}

static void one_saved_run_is_judged_by_the_spread_of_the_new_ones(void **state)
{
    unsigned short seed[3] = {4, 5, 6};
    int covered = 0;

    (void)state;
    for (int trial = 0; trial < 4000; trial++) {
        struct number runs[6];

        for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
            runs[i] = number_of_real(noise(seed, 0.02));

        struct interval ratio =
            ratio_of_series(&(number_vec){runs, 1, 1}, &(number_vec){runs + 1, 5, 5});
        covered += ratio.low <= 1 && 1 <= ratio.high;
    }
    assert_in_range(covered, 3750, 3850);
}

static void a_ratio_does_not_depend_on_the_unit(void **state)
{
    const double samples[] = {10, 11, 12, 19, 23, 21, 26};
    struct interval ratios[2];

    (void)state;
    for (size_t is_huge = 0; is_huge < 2; is_huge++) {
        struct number runs[ARRAY_SIZE(samples)];

        for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
            runs[i] = number_of_real(samples[i] * (is_huge ? 1e100 : 1));
        ratios[is_huge] = ratio_of_series(&(number_vec){runs, 3, 3}, &(number_vec){runs + 3, 4, 4});
    }
    assert_float_equal(ratios[0].low, ratios[1].low, 1e-6);
    assert_float_equal(ratios[0].high, ratios[1].high, 1e-6);
}

static void an_interval_reaches_below_zero_only_if_a_sample_does(void **state)
{
    number_vec steady = series(*state, (int[]){50, 51, 50, 52, 50, 0});
    number_vec spiky = series(*state, (int[]){2, 2, 500, 2, 2, 0});
    number_vec signed_ones = series(*state, (int[]){-2, 2, 500, 2, 2, 0});

    assert_true(spread_of(&spiky).interval.low == 0);
    assert_true(ratio_of_pairs(&steady, &spiky).low == 0);
    assert_true(ratio_of_series(&steady, &spiky).low == 0);
    assert_true(spread_of(&signed_ones).interval.low < -100);
    assert_true(ratio_of_pairs(&steady, &signed_ones).low < -1);
}

static void the_median_is_the_middle(void **state)
{
    number_vec odd = series(*state, (int[]){9, 1, 4, 0});
    number_vec even = series(*state, (int[]){9, 1, 4, 5, 0});

    assert_int_equal(median_of(*state, &odd).integer, 4);
    ASSERT_NEAR(median_of(*state, &even).real, 4.5);
    assert_int_equal(odd.items[0].integer, 9);
}

static const char *outliers_in(struct arena *arena, const int *counts)
{
    struct result result = {0};

    VEC_ADD(arena, &result.counts.values,
            (struct value){.name = "faults", .samples = series(arena, counts)});
    return outliers_warning(arena, &result);
}

static void outliers_are_named_with_their_remedy(void **state)
{
    const char *first = outliers_in(*state, (int[]){9000, 1010, 990, 1000, 1005, 0});
    const char *later = outliers_in(*state, (int[]){1010, 990, 7000, 1000, 9000, 1005, 995, 0});

    assert_non_null(strstr(first, "faults was 9000, against a median of 1005"));
    assert_non_null(strstr(first, "--warmup"));
    assert_non_null(strstr(later, "in 2 of 7 runs: in run 5"));
    assert_null(strstr(later, "--warmup"));
    assert_null(outliers_in(*state, (int[]){10000, 20000, 30000, 40000, 60000, 0}));
    assert_null(outliers_in(*state, (int[]){9, 1, 1, 1, 1, 0}));
    assert_null(outliers_in(*state, (int[]){1002000, 1000000, 1000000, 1000000, 0}));
}

TEST_GROUP(test_statistics)
{
    const struct CMUnitTest tests[] = {
        TEST(intervals_match_the_reference),
        TEST(every_quantile_holds_95_percent),
        TEST(intervals_cover_the_truth_although_runs_stop_early),
        TEST(one_saved_run_is_judged_by_the_spread_of_the_new_ones),
        TEST(a_ratio_does_not_depend_on_the_unit),
        TEST(an_interval_reaches_below_zero_only_if_a_sample_does),
        TEST(the_median_is_the_middle),
        TEST(outliers_are_named_with_their_remedy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
