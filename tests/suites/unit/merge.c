#include "unit.h"

#include <string.h>

#include "analyze/merge.h"

static struct value count_of(const char *name, int64_t count)
{
    return (struct value){
        .name = name, .source = SOURCE_SOFTWARE, .scope = SCOPE_ALL, .number.integer = count};
}

static struct result result_of(struct arena *arena, long rank, int64_t count)
{
    struct result result = {.run.rank = rank};

    VEC_ADD(arena, &result.run.command, "solver");
    VEC_ADD(arena, &result.counts.values, count_of("faults", count));
    return result;
}

static void add_region(struct arena *arena, struct result *result, const char *name,
                       const char *parent, int64_t count)
{
    struct row row = {.name = name, .parent = parent, .calls = 2};

    VEC_ADD(arena, &row.values, count_of("faults", count));
    VEC_ADD(arena, &result->counts.regions, row);
}

static struct merged merge_all(struct arena *arena, const struct result *results, size_t count)
{
    struct merged merged = {0};

    for (size_t i = 0; i < count; i++)
        merge_add(arena, &merged, arena_printf(arena, "file%zu", i), &results[i]);
    merge_finish(arena, &merged);
    return merged;
}

static struct merged_value merge_counts(struct arena *arena, const int64_t *counts, size_t count)
{
    struct result *results = arena_array(arena, count, sizeof(*results));

    for (size_t i = 0; i < count; i++)
        results[i] = result_of(arena, (long)i, counts[i]);
    return merge_all(arena, results, count).values.items[0];
}

static void the_outlier_is_furthest_from_the_median(void **state)
{
    struct merged_value low = merge_counts(*state, (int64_t[]){500, 510, 90, 505}, 4);
    struct merged_value high = merge_counts(*state, (int64_t[]){10, 99, 11}, 3);

    assert_true(low.sum.number.integer == 1605 && low.mean.real == 401.25);
    assert_true(low.min.integer == 90 && low.max.integer == 510);
    assert_true(low.outlier.rank == 2 && low.outlying.integer == 90);
    assert_true(high.outlier.rank == 1 && !high.mean.is_real && high.mean.integer == 40);
    assert_false(merge_counts(*state, (int64_t[]){7, 7}, 2).has_outlier);
}

static void large_counts_stay_exact_among_many_results(void **state)
{
    const int64_t base = 1000000000000001;
    int64_t counts[1001];

    for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
        counts[i] = base + (int64_t)(i % 2);
    counts[776] = base - 2;

    struct merged_value value = merge_counts(*state, counts, ARRAY_SIZE(counts));
    assert_int_equal(value.sum.number.integer, 1001 * base + 500 - 2);
    assert_int_equal(value.outlier.rank, 776);
}

static void an_event_that_one_result_lacks_or_counted_otherwise_has_no_sum(void **state)
{
    struct result results[] = {result_of(*state, 0, 1), result_of(*state, 1, 1)};

    VEC_ADD(*state, &results[0].counts.values, count_of("early", 1));
    VEC_ADD(*state, &results[1].counts.values, count_of("late", 1));
    results[1].counts.values.items[0].scope = SCOPE_USER;

    struct merged merged = merge_all(*state, results, 2);
    assert_int_equal(merged.values.count, 3);
    assert_non_null(strstr(merged.values.items[0].sum.reason.cause, "scope"));
    assert_string_equal(merged.values.items[1].sum.reason.cause, "it is missing from file1");
    assert_string_equal(merged.values.items[2].sum.reason.cause, "it is missing from file0");
}

static void metrics_of_one_name_and_two_formulas_have_no_sum(void **state)
{
    struct result results[] = {result_of(*state, 0, 1), result_of(*state, 1, 1)};

    for (size_t i = 0; i < 2; i++) {
        results[i].counts.values.items[0].is_own_metric = true;
        results[i].counts.values.items[0].formula = i ? "2 * cs" : "3 * cs";
    }
    assert_int_equal(merge_all(*state, results, 2).values.items[0].sum.status, STATUS_UNAVAILABLE);
}

static void a_region_is_merged_over_the_results_that_have_it(void **state)
{
    struct result results[4];

    for (long rank = 0; rank < 4; rank++) {
        results[rank] = result_of(*state, rank, 1000);
        if (rank)
            add_region(*state, &results[rank], "work", NULL, rank == 2 ? 70 : 10);
    }

    struct merged_region region = merge_all(*state, results, 4).regions.items[0];
    struct merged_value value = region.values.items[0];
    assert_true(region.results == 3 && region.calls == 6);
    assert_true(value.sum.number.integer == 90 && value.mean.integer == 30);
    assert_int_equal(value.outlier.rank, 2);
}

static void a_parent_must_enclose_the_region_in_every_result(void **state)
{
    struct result results[] = {result_of(*state, 0, 9), result_of(*state, 1, 9)};

    for (size_t i = 0; i < 2; i++) {
        add_region(*state, &results[i], "step", NULL, 5);
        add_region(*state, &results[i], i ? "right" : "left", "step", 4);
        add_region(*state, &results[i], "copy", i ? "right" : "left", 3);
    }

    struct merged merged = merge_all(*state, results, 2);
    assert_string_equal(merged.regions.items[2].name, "copy");
    assert_string_equal(merged.regions.items[2].parent, "step");
}

static void no_warning_or_note_is_lost(void **state)
{
    struct result results[9];

    for (long rank = 0; rank < 9; rank++) {
        results[rank] = result_of(*state, rank, 1);
        VEC_ADD(*state, &results[rank].run.warnings, rank < 8 ? "common" : "rare");
        VEC_ADD(*state, &results[rank].run.notes, "everywhere");
    }
    VEC_ADD(*state, &results[5].counts.values.items[0].notes, "of the value");
    results[7].run.command.items[0] = "another";

    struct merged merged = merge_all(*state, results, 9);
    assert_int_equal(merged.warnings.count, 3);
    assert_string_equal(merged.warnings.items[0], "in file0 and 7 more: common");
    assert_string_equal(merged.warnings.items[1], "in file8: rare");
    assert_non_null(strstr(merged.warnings.items[2], "different commands"));
    assert_non_null(strstr(merged.warnings.items[2], "file7"));
    assert_string_equal(merged.notes.items[0], "everywhere");
    assert_string_equal(merged.values.items[0].sum.notes.items[0], "of the value");
}

TEST_GROUP(merging)
{
    const struct CMUnitTest tests[] = {
        TEST(the_outlier_is_furthest_from_the_median),
        TEST(large_counts_stay_exact_among_many_results),
        TEST(an_event_that_one_result_lacks_or_counted_otherwise_has_no_sum),
        TEST(metrics_of_one_name_and_two_formulas_have_no_sum),
        TEST(a_region_is_merged_over_the_results_that_have_it),
        TEST(a_parent_must_enclose_the_region_in_every_result),
        TEST(no_warning_or_note_is_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
