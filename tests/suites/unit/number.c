#include "unit.h"

#include "base/number.h"

static void sums_stay_exact_beyond_a_double(void **state)
{
    struct number sum;

    (void)state;
    assert_true(number_apply('+', number_of_count(UINT64_C(1) << 53), number_of_count(1), &sum));
    assert_false(sum.is_real);
    assert_int_equal(sum.integer, 9007199254740993);
}

static void overflow_becomes_a_real_and_does_not_wrap(void **state)
{
    struct number product;

    (void)state;
    assert_true(number_apply('*', number_of_count(INT64_MAX), number_of_count(2), &product));
    assert_true(product.is_real);
    assert_true(product.real == 0x1p64);
    assert_true(number_of_count(UINT64_MAX).real == 0x1p64);
}

static void no_answer_is_infinite(void **state)
{
    struct number answer;

    (void)state;
    assert_false(number_apply('/', number_of_count(1), number_of_count(0), &answer));
    assert_false(number_apply('/', number_of_count(0), number_of_real(0), &answer));
    assert_false(number_apply('*', number_of_real(1e308), number_of_count(10), &answer));
}

TEST_GROUP(test_number)
{
    const struct CMUnitTest tests[] = {
        TEST(sums_stay_exact_beyond_a_double),
        TEST(overflow_becomes_a_real_and_does_not_wrap),
        TEST(no_answer_is_infinite),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
