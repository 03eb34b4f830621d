#include "unit.h"

#include "base/text.h"
#include "format/escape.h"
#include "format/number_text.h"

static void ranges_expand_or_are_refused(void **state)
{
    static const char *const bad[] = {"", "1-", "3-1", "1,,2", "1,", "-1", "a", "1 2", "0-64"};
    static const unsigned expected[] = {0, 1, 2, 8};
    range_vec members = {0};

    assert_int_equal(text_to_ranges(*state, "0-2,8", 63, &members), 0);
    assert_int_equal(members.count, 4);
    assert_memory_equal(members.items, expected, sizeof(expected));
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        assert_true(text_to_ranges(*state, bad[i], 63, &(range_vec){0}) < 0);
}

static void controls_and_broken_utf8_are_spelled_out(void **state)
{
    assert_string_equal(escape_for_terminal(*state, "é\033[2J\xff\xc2\x9b"),
                        "é\\x1b[2J\\xff\\xc2\\x9b");
    /* An overlong slash, and a surrogate. */
    assert_string_equal(escape_to_utf8(*state, "\xc0\xaf|\xed\xa0\x80"), "��|���");
}

static void figures_never_round_to_a_false_extreme(void **state)
{
    assert_string_equal(number_text_grouped(*state, number_of_count(1234567)), "1,234,567");
    assert_string_equal(number_text_grouped(*state, number_of_real(0.00004)), "4e-05");
    assert_string_equal(number_text_share(*state, 99999, 100000), "99.9%");
    assert_string_equal(number_text_share(*state, 1, 100000), "<0.1%");
}

TEST_GROUP(test_text)
{
    const struct CMUnitTest tests[] = {
        TEST(ranges_expand_or_are_refused),
        TEST(controls_and_broken_utf8_are_spelled_out),
        TEST(figures_never_round_to_a_false_extreme),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
