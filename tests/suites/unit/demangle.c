#include "unit.h"

#include "symbols/demangle.h"

static void tables_lose_template_arguments_and_parameters(void **state)
{
    static const char *const pairs[][2] = {
        {"main", "main"},
        {"f()", "f()"},
        {"void ns::work<std::pair<int, char> >(char*, long)", "ns::work<…>(…)"},
        {"(anonymous namespace)::A<int>::get(int) const",
         "(anonymous namespace)::A<…>::get(…) const"},
        {"A::operator()(int)", "A::operator()(…)"},
        {"A::operator<<(int)", "A::operator<<(…)"},
        {"A<int>::operator->()", "A<…>::operator->()"},
        {"bool std::operator< <char>(char, char)", "std::operator< <…>(…)"},
        {"A::operator&(B const&)", "A::operator&(…)"},
        {"A::operator<=>(A const&) const", "A::operator<=>(…) const"},
        {"A::operator>>=(int)", "A::operator>>=(…)"},
        {"void my_operator<int>(char)", "my_operator<…>(…)"},
        {"operator new(unsigned long)", "operator new(…)"},
        {"<demo::Sum<T> as demo::Run>::run", "<demo::Sum<…> as demo::Run>::run"},
        {"main.(*Tree).insert", "main.(*Tree).insert"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
        assert_string_equal(name_abbreviated(*state, pairs[i][0]), pairs[i][1]);
}

static void a_pattern_may_leave_out_arguments_and_suffixes(void **state)
{
    (void)state;
    assert_true(name_matches_pattern("void ns::work<int>(char*)", "ns::work"));
    assert_true(name_matches_pattern("void ns::work<int>(char*)", "ns::work<int>"));
    assert_true(name_matches_pattern("A<int>::get(int) const [clone .cold]", "A::get"));
    assert_true(name_matches_pattern("A::operator[](int)", "A::operator[]"));
    assert_true(name_matches_pattern("parse.constprop.0", "parse"));
    assert_true(name_matches_pattern("parse.cold", "parse"));
    assert_true(name_matches_pattern("main.(*Tree).insert", "main.*.insert"));
    assert_true(name_matches_pattern("<demo::Sum<T> as demo::Run>::run", "*Run>::run"));
    assert_false(name_matches_pattern("parse_field", "parse"));
    assert_false(name_matches_pattern("ns::work(int)", "work"));
    assert_false(name_matches_pattern("f(ns::work)", "*work*"));
    assert_false(name_matches_pattern("main.coldStart", "main"));
}

static void a_version_goes_and_a_stub_keeps_its_mark(void **state)
{
    assert_string_equal(demangle(*state, "memcpy@@GLIBC_2.14"), "memcpy");
    assert_string_equal(demangle(*state, "_ZN1A1fEi@plt"), "A::f(int)@plt");
    assert_string_equal(demangle(*state, "_Znonsense"), "_Znonsense");
}

TEST_GROUP(test_demangle)
{
    const struct CMUnitTest tests[] = {
        TEST(tables_lose_template_arguments_and_parameters),
        TEST(a_pattern_may_leave_out_arguments_and_suffixes),
        TEST(a_version_goes_and_a_stub_keeps_its_mark),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
