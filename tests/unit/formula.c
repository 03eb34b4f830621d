#include "unit.h"

#include "event/formula.h"

static void names_keep_their_dashes_slashes_and_commas(void **state)
{
    token_vec tokens = {0};
    struct error error;

    assert_int_equal(formula_parse(*state, word_of("(msr/tsc/ - p4-x,mask=+a, +b) / 1e3 * elapsed"),
                                   &tokens, &error),
                     0);
    assert_int_equal(tokens.count, 9);
    assert_string_equal(tokens.items[1].word.text, "msr/tsc/");
    assert_string_equal(tokens.items[3].word.text, "p4-x,mask=+a, +b");
    assert_true(tokens.items[6].kind == TOKEN_NUMBER && tokens.items[6].number.real == 1000);
    assert_int_equal(tokens.items[8].kind, TOKEN_ELAPSED);
}

static void an_error_points_at_the_fault(void **state)
{
    static const struct {
        const char *text;
        size_t offset;
    } cases[] = {{"a +", 3}, {"a b", 2}, {"(a + b", 0}, {"a + b)", 5},    {"a + * b", 4},
                 {"a*b", 0}, {"()", 1},  {"a,b", 0},    {"1 + 1e999", 4}, {"", 0}};

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        token_vec tokens = {0};
        struct error error;

        assert_int_equal(formula_parse(*state, word_of(cases[i].text), &tokens, &error), -EINVAL);
        assert_int_equal(error.at.offset, cases[i].offset);
    }
}

TEST_GROUP(test_formula)
{
    const struct CMUnitTest tests[] = {
        TEST(names_keep_their_dashes_slashes_and_commas),
        TEST(an_error_points_at_the_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
