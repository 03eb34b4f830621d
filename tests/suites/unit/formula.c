#include "unit.h"

#include "event/dimension.h"

/* Writes the tree with every parent in parentheses, and with `kind` before its children. */
static const char *shape_of(struct arena *arena, const struct formula *formula)
{
    static const char *const kinds[] = {
        [FORMULA_ARITHMETIC] = "", [FORMULA_MIN] = "min",   [FORMULA_MAX] = "max",
        [FORMULA_LESS] = "less",   [FORMULA_IF] = "choose", [FORMULA_GREATER] = "greater"};
    const char *text = NULL;

    if (!formula->children.count)
        return formula->word.text;
    VEC_FOR (child, &formula->children)
        text = arena_join(arena, text,
                          arena_printf(arena, " %c ", child->symbol ? child->symbol : ';'),
                          shape_of(arena, child));
    return arena_printf(arena, "%s(%s)", kinds[formula->kind], text);
}

static void formulas_parse_into_the_usual_trees(void **state)
{
    static const char *const cases[][2] = {
        {"a - b - c * d / e", "(a - b - (c * d / e))"},
        {"(msr/tsc/ - p4-x,mask=+a, +b) / 1e3 * elapsed",
         "((msr/tsc/ - p4-x,mask=+a, +b) / 1e3 * elapsed)"},
        {"a + 1 if b * 2 > c else d if e else f",
         "choose((a + 1) ; greater((b * 2) ; c) ; choose(d ; e ; f))"},
        {"MAX(a,b) * min (a + 1 , (b < c))", "(max(a ; b) * min((a + 1) ; less(b ; c)))"},
        {"max(p4-x,mask=a,edge, cpu/event=1,any/u)", "max(p4-x,mask=a,edge ; cpu/event=1,any/u)"},
        {"min(max(a, b), mem:0x10/8:w)", "min(max(a ; b) ; mem:0x10/8:w)"},
        {"min(mem:0x10/8:w, a)", "min(mem:0x10/8:w ; a)"},
        {"max * if", "(max * if)"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct formula formula;
        struct error error;

        assert_int_equal(formula_parse(*state, word_of(cases[i][0]), &formula, &error), 0);
        assert_string_equal(shape_of(*state, &formula), cases[i][1]);
    }
}

static void an_error_points_at_the_fault(void **state)
{
    static const struct {
        const char *text;
        size_t offset;
    } cases[] = {{"a +", 3},          {"a b", 2},    {"(a + b", 0}, {"a + b)", 5},
                 {"a + * b", 4},      {"a*b", 0},    {"()", 1},     {"a,b", 0},
                 {"1 + 1e999", 4},    {"", 0},       {"min(a)", 5}, {"min(a, b, c)", 8},
                 {"min(a, b", 3},     {"a if b", 2}, {"a<b", 0},    {"a < b < c", 6},
                 {"a if b else", 11}, {"max(,a)", 4}};

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct formula formula;
        struct error error;

        assert_int_equal(formula_parse(*state, word_of(cases[i].text), &formula, &error), -EINVAL);
        assert_int_equal(error.at.offset, cases[i].offset);
    }
}

static void a_ratio_is_known_by_its_meaning(void **state)
{
    static const char *const ratios[] = {"(a)/(a)",     "100 * cpus-used", "1 - a / b",
                                         "a * b",       "a > 5",           "a + ipc",
                                         "max(0, ipc)", "1 / elapsed"};
    static const char *const amounts[] = {
        "a * 4096 / 1024",     "a * ipc",     "elapsed * 1e9", "a + 5",
        "a if ipc > 1 else 0", "PAPI_FP_OPS", "msr/tsc/ - b"};

    for (size_t i = 0; i < ARRAY_SIZE(ratios); i++)
        assert_true(formula_text_is_ratio(*state, ratios[i]));
    for (size_t i = 0; i < ARRAY_SIZE(amounts); i++)
        assert_false(formula_text_is_ratio(*state, amounts[i]));
}

TEST_GROUP(test_formula)
{
    const struct CMUnitTest tests[] = {
        TEST(formulas_parse_into_the_usual_trees),
        TEST(an_error_points_at_the_fault),
        TEST(a_ratio_is_known_by_its_meaning),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
