#include "library.h"

#include <string.h>
#include <unistd.h>

static void work(void)
{
    touch_pages(300);
    write_watched(0, 50);
}

static void read_accumulate_discard_accumulate(void **state)
{
    struct hwcount_set *set = open_watching(1, "page-faults", 0);
    int64_t total[2] = {-1, -1};
    int64_t discarded[2];

    (void)state;
    assert_int_equal(hwcount_start(set), 0);
    work();
    hwcount_read(set, total, 2);
    work();
    hwcount_accum(set, total, 2);
    work();
    hwcount_read(set, discarded, 2);
    work();
    hwcount_accum(set, total, 2);
    assert_int_equal(total[0], 3 * 50);
    assert_int_equal(discarded[0], 50);
    if (FAULTS_ARE_EXACT)
        assert_int_equal(total[1], 3 * 300);
    hwcount_close(set);
}

static void nothing_is_counted_while_stopped(void **state)
{
    struct hwcount_set *set = open_watching(1, NULL, 0);
    int64_t value;

    (void)state;
    for (long round = 1; round <= 3; round++) {
        write_watched(0, 1000);
        assert_int_equal(hwcount_start(set), 0);
        write_watched(0, round);
        assert_int_equal(hwcount_stop(set, &value, 1), 0);
        assert_int_equal(value, round);
    }
    hwcount_close(set);
}

static void an_event_asked_for_twice_is_delivered_twice(void **state)
{
    struct hwcount_set *set = open_watching(1, "faults,page-faults,context-switches", 0);
    const struct hwcount_value *value;
    int64_t values[4];

    (void)state;
    assert_int_equal(hwcount_size(set), 4);
    hwcount_start(set);
    work();
    for (int i = 0; i < 20; i++)
        usleep(1000);
    assert_int_equal(hwcount_stop(set, values, 4), 0);
    assert_int_equal(values[0], 50);
    assert_true(values[1] >= 300 && values[1] == values[2] && values[3] >= 10);
    assert_int_equal(hwcount_describe(set, 0, &value), 0);
    assert_true(value->status == HWCOUNT_COUNTED && value->source == HWCOUNT_SOFTWARE &&
                value->scope == HWCOUNT_USER);
    assert_int_equal(hwcount_describe(set, 2, &value), 0);
    assert_string_equal(value->name, "page-faults");
    hwcount_close(set);
}

static void misuse_leaves_the_set_usable(void **state)
{
    struct hwcount_set *set = open_watching(2, NULL, 0);
    int64_t values[2];

    (void)state;
    assert_int_equal(hwcount_read(set, values, 2), -EBADFD);
    assert_int_equal(hwcount_stop(set, values, 2), -EBADFD);
    hwcount_start(set);
    write_watched(1, 7);
    assert_int_equal(hwcount_start(set), -EBUSY);
    assert_int_equal(hwcount_accum(set, values, 1), -ERANGE);
    assert_int_equal(hwcount_stop(set, NULL, 2), -EINVAL);
    assert_int_equal(hwcount_read(NULL, values, 2), -EINVAL);
    assert_int_equal(hwcount_start(NULL), -EINVAL);
    assert_int_equal(hwcount_stop(set, values, 2), 0);
    assert_true(values[0] == 0 && values[1] == 7);
    hwcount_close(set);
    hwcount_close(NULL);
}

static void a_refusal_says_what_and_where(void **state)
{
    struct hwcount_set *set;
    struct hwcount_error error;

    (void)state;
    assert_int_equal(hwcount_open(&set, "cs, page-fualts", 0, &error), -ENOENT);
    assert_true(!set && error.code == -ENOENT && error.offset == 4);
    assert_non_null(strstr(error.message, "did you mean 'page-faults'"));
    assert_int_equal(hwcount_query("cs,faults-per-second", &error), -EDOM);
    assert_int_equal(error.offset, 3);
    assert_int_equal(hwcount_query("merced-isa-transitions", &error), -EOPNOTSUPP);
    assert_non_null(strstr(error.message, "Itanium"));
    assert_int_equal(hwcount_query("{cs", NULL), -EINVAL);
    assert_int_equal(hwcount_query(NULL, &error), -EINVAL);
    assert_int_equal(hwcount_open(NULL, "cs", 0, NULL), -EINVAL);
    assert_int_equal(hwcount_open(&set, "cs", 4, NULL), -EINVAL);
}

static void a_value_that_cannot_be_read_is_an_error(void **state)
{
    int counter = dup(0);
    int64_t value = -1;

    (void)state;
    close(counter);

    struct hwcount_set *set = open_watching(1, NULL, 0);
    const struct hwcount_value *described;
    hwcount_start(set);
    close(counter);
    assert_int_equal(hwcount_read(set, &value, 1), -ENODATA);
    assert_int_equal(value, -1);
    hwcount_describe(set, 0, &described);
    assert_int_equal(described->status, HWCOUNT_UNAVAILABLE);
    hwcount_close(set);
}

static void closing_a_set_spares_a_file_that_took_its_number(void **state)
{
    int number = dup(0);

    (void)state;
    close(number);

    struct hwcount_set *set = open_watching(1, NULL, 0);
    dup2(0, number);
    hwcount_close(set);
    assert_int_equal(close(number), 0);
}

int test_sets(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(read_accumulate_discard_accumulate),
        cmocka_unit_test(nothing_is_counted_while_stopped),
        cmocka_unit_test(an_event_asked_for_twice_is_delivered_twice),
        cmocka_unit_test(misuse_leaves_the_set_usable),
        cmocka_unit_test(a_refusal_says_what_and_where),
        cmocka_unit_test(a_value_that_cannot_be_read_is_an_error),
        cmocka_unit_test(closing_a_set_spares_a_file_that_took_its_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
