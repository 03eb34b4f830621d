#include "unit.h"

#include "event/spec.h"

static struct spec_list split(struct arena *arena, const char *text)
{
    struct spec_list list = {0};
    struct error error;

    assert_int_equal(spec_split(arena, word_of(text), &list, &error), 0);
    return list;
}

static void commas_split_by_shape_alone(void **state)
{
    static const char *const cases[][2] = {
        {"a,b", "a|b"},
        {" a ,\tb\r\n", "a|b"},
        {"a,mask=+x,+y,b", "a,mask=+x,+y|b"},
        {"a,usr,edge,threshold=2,b,os", "a,usr,edge,threshold=2|b,os"},
        {"cpu/event=1,umask=2/u,b", "cpu/event=1,umask=2/u|b"},
        {"mem:0x10/8:w,mem:0x20/4", "mem:0x10/8:w|mem:0x20/4"},
        {"{a,b,inv}:u,c", "a|b,inv|c"},
        {"skl::A:B:c=1,b", "skl::A:B:c=1|b"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct spec_list list = split(*state, cases[i][0]);
        const char *pieces = NULL;

        VEC_FOR (spec, &list.specs)
            pieces = arena_join(*state, pieces, "|", spec->whole.text);
        assert_string_equal(pieces, cases[i][1]);
    }
}

static void masks_have_three_spellings(void **state)
{
    struct spec_list list = split(*state, "e,mask=+a,+b, e,mask=a+b, e:a:b");

    assert_int_equal(list.specs.count, 3);
    VEC_FOR (spec, &list.specs) {
        assert_int_equal(spec->fields.count, 2);
        assert_string_equal(spec->fields.items[0].text, "a");
        assert_string_equal(spec->fields.items[1].text, "b");
    }
}

static void only_the_last_field_can_be_modifiers(void **state)
{
    static const struct {
        const char *text;
        size_t fields;
        bool user;
        unsigned precise;
    } cases[] = {{"e:u", 0, true, 0},   {"e:upp", 0, true, 2},  {"e:U", 1, false, 0},
                 {"e:uu", 1, false, 0}, {"e:u:x", 2, false, 0}, {"{e:x}:u", 1, true, 0}};

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct spec spec = split(*state, cases[i].text).specs.items[0];

        assert_int_equal(spec.fields.count, cases[i].fields);
        assert_int_equal(spec.modifiers.user, cases[i].user);
        assert_int_equal(spec.modifiers.precise, cases[i].precise);
    }
}

static void an_error_points_at_the_fault(void **state)
{
    static const struct {
        const char *text;
        size_t offset;
    } cases[] = {{"a,{b,c", 2}, {"a,b}", 3},        {"{a,{b}}", 3}, {"a,,b", 2}, {"a,+x", 2},
                 {"usr,a", 0},  {"cpu/event=1", 3}, {"{a}:x", 3},   {"a b", 0},  {"", 0}};

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct spec_list list = {0};
        struct error error;

        assert_int_equal(spec_split(*state, word_of(cases[i].text), &list, &error), -EINVAL);
        assert_int_equal(error.at.offset, cases[i].offset);
    }
}

TEST_GROUP(test_spec)
{
    const struct CMUnitTest tests[] = {
        TEST(commas_split_by_shape_alone),
        TEST(masks_have_three_spellings),
        TEST(only_the_last_field_can_be_modifiers),
        TEST(an_error_points_at_the_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
