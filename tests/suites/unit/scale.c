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

TEST_GROUP(test_scale)
{
    const struct CMUnitTest tests[] = {
        TEST(a_long_run_does_not_overflow),        TEST(each_row_is_scaled_by_its_own_times),
        TEST(one_that_never_ran_has_no_count),     TEST(a_sleeping_target_is_a_true_zero),
        TEST(a_starved_row_is_not_taken_for_zero),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
