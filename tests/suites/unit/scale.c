#include "unit.h"

#include "result/scale.h"

#define READING(count, enabled, running) ((struct reading){count, enabled, running, true, false})

static struct estimate estimate_of(struct reading first, struct reading second)
{
    struct reading cells[] = {first, second};

    return scale_counter(&(struct reading_table){.columns = 1, .cells = cells},
                         &(struct counter){0}, 0, 2);
}

static void a_long_run_does_not_overflow(void **state)
{
    /* An hour at 4 GHz, counted for a quarter of it. */
    struct estimate estimate =
        estimate_of(READING(3600000000000, 3600000000000, 900000000000), (struct reading){0});

    (void)state;
    assert_true(estimate.is_scaled);
    assert_int_equal(estimate.count, 14400000000000);
}

static void each_row_is_scaled_by_its_own_times(void **state)
{
    (void)state;
    assert_int_equal(estimate_of(READING(100, 10, 1), READING(7, 10, 10)).count, 1007);
}

static void one_that_never_ran_has_no_count(void **state)
{
    (void)state;
    assert_true(estimate_of(READING(0, 10, 0), READING(0, 10, 0)).is_starved);
}

static void a_sleeping_target_is_a_true_zero(void **state)
{
    struct estimate estimate = estimate_of(READING(0, 0, 0), (struct reading){0});

    (void)state;
    assert_false(estimate.is_starved || estimate.is_scaled);
    assert_int_equal(estimate.count, 0);
}

static void a_starved_row_is_not_taken_for_zero(void **state)
{
    struct estimate estimate = estimate_of(READING(50, 10, 10), READING(0, 10, 0));

    (void)state;
    assert_true(estimate.is_scaled);
    assert_int_equal(estimate.count, 100);
}

/* The next interval of a counter whose enabled time is that of a clock. */
static struct estimate next_interval(struct reading *before, uint64_t count, uint64_t enabled,
                                     uint64_t running)
{
    return estimate_of(
        scale_next_interval(before, (struct reading){count, enabled, running, true, true}),
        (struct reading){0});
}

static void a_clock_that_catches_up_scales_no_interval(void **state)
{
    struct reading before = {0};

    (void)state;
    /* The task ran between the two reads, and then slept. */
    next_interval(&before, 500, 200000, 200000);
    assert_false(next_interval(&before, 500, 201600, 200000).is_scaled);

    /* A lag of 0.5 ms has grown over a second, and one read hides it. */
    next_interval(&before, 1000, 1000500000, 1000000000);
    next_interval(&before, 2000, 1010000000, 1010000000);
    assert_int_equal(next_interval(&before, 3000, 1020500000, 1020000000).count, 1000);
}

static void an_interval_shows_a_counter_that_was_lost(void **state)
{
    struct reading before = {0};

    (void)state;
    assert_true(next_interval(&before, 0, 60000, 0).is_starved);
    next_interval(&before, 1000, 1000060000, 1000000000);
    next_interval(&before, 1000, 1000120000, 1000000000);
    assert_true(next_interval(&before, 1000, 1000180000, 1000000000).is_starved);
    assert_int_equal(next_interval(&before, 1100, 1002180000, 1001000000).count, 200);
}

TEST_GROUP(test_scale)
{
    const struct CMUnitTest tests[] = {
        TEST(a_long_run_does_not_overflow),
        TEST(each_row_is_scaled_by_its_own_times),
        TEST(one_that_never_ran_has_no_count),
        TEST(a_sleeping_target_is_a_true_zero),
        TEST(a_starved_row_is_not_taken_for_zero),
        TEST(a_clock_that_catches_up_scales_no_interval),
        TEST(an_interval_shows_a_counter_that_was_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
