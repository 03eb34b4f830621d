#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "analyze/enough_runs.h"
#include "analyze/repeatable.h"
#include "base/text.h"

/* Returns a result with one event, which counted `counts` in its runs. The list ends with 0. */
static struct result result_of(struct arena *arena, enum source source, const int *counts)
{
    struct value value = {.name = "instructions", .source = source, .scope = SCOPE_USER};
    struct result result = {0};

    for (; *counts; counts++)
        VEC_ADD(arena, &value.samples, (struct number){.integer = *counts});
    value.number = spread_of(&value.samples).mean;
    result.runs = (unsigned)value.samples.count;
    VEC_ADD(arena, &result.counts.values, value);
    return result;
}

#define SIMULATED(...) result_of(*state, SOURCE_SIMULATED, (int[]){__VA_ARGS__, 0})
#define NATIVE(...) result_of(*state, SOURCE_HARDWARE, (int[]){__VA_ARGS__, 0})

static struct check_task task_of(struct arena *arena, const struct result *baseline)
{
    struct check_task task = {.baseline = baseline};

    VEC_ADD(arena, &task.limits, (struct limit){.share = 0.02});
    return task;
}

/* Returns the verdict under a limit of 2%, or a negative errno. */
static int verdict(void **state, struct result baseline, struct result result)
{
    struct check_task task = task_of(*state, &baseline);
    struct check_result checked = {.result = result};
    struct error error;
    int rc = check_judge(*state, &task, &checked, &error);

    return rc < 0 ? rc : (int)checked.verdict;
}

static void a_rise_is_judged_against_the_limit(void **state)
{
    struct result baseline = SIMULATED(1000, 1000, 1000);

    assert_int_equal(verdict(state, baseline, SIMULATED(1020, 1020, 1020)), CHECK_PASS);
    assert_int_equal(verdict(state, baseline, SIMULATED(1021, 1021, 1021)), CHECK_REGRESSION);
    assert_int_equal(verdict(state, baseline, SIMULATED(10, 10, 10)), CHECK_PASS);
    assert_int_equal(verdict(state, baseline, SIMULATED(990, 1030, 1070)), CHECK_INCONCLUSIVE);
}

static void one_run_on_each_side_can_pass_but_not_regress(void **state)
{
    assert_int_equal(verdict(state, SIMULATED(1000), SIMULATED(1010)), CHECK_PASS);
    assert_int_equal(verdict(state, SIMULATED(1000), SIMULATED(9000)), CHECK_INCONCLUSIVE);
    assert_int_equal(verdict(state, NATIVE(1000), NATIVE(1000)), CHECK_INCONCLUSIVE);
}

static void only_what_means_the_same_is_judged(void **state)
{
    struct result old = SIMULATED(1000, 1000);
    struct result new = SIMULATED(1000, 1000);

    assert_int_equal(verdict(state, old, NATIVE(1000, 1000)), -EINVAL);
    old.counts.values.items->formula = "a + b";
    new.counts.values.items->formula = "a + c";
    assert_int_equal(verdict(state, old, new), CHECK_PASS);
    new.counts.values.items->is_own_metric = true;
    assert_int_equal(verdict(state, old, new), -EINVAL);
    new.counts.values.items->is_own_metric = false;
    VEC_ADD(*state, &new.run.inside, (struct inside_function){.name = "parse"});
    assert_int_equal(verdict(state, old, new), -EINVAL);
}

/* Runs a made-up program as check_run() would. Each run counts `low` or, by chance, `high`. */
static struct result run_until_enough(struct arena *arena, const struct check_task *task, int low,
                                      int high, double chance, unsigned short *seed)
{
    int counts[32] = {0};
    struct result result;
    unsigned runs = 0;

    for (unsigned needed = 1; runs < needed; needed = check_runs_needed(task, &result)) {
        while (runs < needed)
            counts[runs++] = erand48(seed) < chance ? high : low;
        result = result_of(arena, SOURCE_SIMULATED, counts);
    }
    return result;
}

/* Two far-apart counts are the worst case, as a few equal runs then look like a repeatable one. */
static void an_unchanged_program_seldom_regresses(void **state)
{
    enum { TRIALS = 2000 };
    static const double chances[] = {0.05, 0.2, 0.35, 0.5, 0.8};
    unsigned short seed[3] = {7, 8, 9};

    for (size_t i = 0; i < ARRAY_SIZE(chances); i++) {
        int alarms = 0;

        for (int trial = 0; trial < TRIALS; trial++) {
            struct check_task making = {.updates = true};
            struct result baseline =
                run_until_enough(*state, &making, 1000, 2000, chances[i], seed);
            struct check_task task = task_of(*state, &baseline);
            struct result result = run_until_enough(*state, &task, 1000, 2000, chances[i], seed);

            alarms += verdict(state, baseline, result) == CHECK_REGRESSION;
        }
        print_message("# chance %g: %.1f%% false alarms\n", chances[i], 100.0 * alarms / TRIALS);
        assert_in_range(alarms, 0, TRIALS / 20 - 1);
    }
}

static void a_count_moves_when_it_surely_differs(void **state)
{
    struct result baseline = SIMULATED(1000000, 1000000, 1000000);
    struct result near = SIMULATED(1000050, 1000050, 1000050);
    struct result lower = SIMULATED(999000, 999000, 999000);
    struct result noisy = SIMULATED(990000, 1020000, 1010000);

    assert_false(check_has_moved(&baseline, &near));
    assert_true(check_has_moved(&baseline, &lower));
    assert_false(check_has_moved(&baseline, &noisy));
}

static void add_function(struct arena *arena, struct value *value, const char *name, int64_t count)
{
    VEC_ADD(arena, &value->functions, (struct function_count){name, "/build/app", count});
}

static void functions_are_matched_without_their_suffixes(void **state)
{
    static const char *const names[][2] = {
        {"parse.constprop.0.isra.0", "parse"},
        {"parse.cold", "parse"},
        {"ns::f(int) [clone .part.0]", "ns::f(int)"},
        {"app::main::h0123456789abcdef", "app::main"},
        {"app::main::h0123456789abcdef.llvm.123", "app::main"},
        {"main.part.Run", "main.part.Run"},
        {".cold", ".cold"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        assert_string_equal(function_stable_name(*state, names[i][0]), names[i][1]);
}

static void a_shortened_list_still_names_what_grew(void **state)
{
    struct value before = {.name = "instructions"};
    struct value after = {.name = "instructions"};
    int64_t sum = 0;

    for (int i = 1; i <= 100; i++) {
        const char *name = arena_printf(*state, "f%d", i);

        add_function(*state, &before, name, i);
        add_function(*state, &after, name, i == 90 ? 40 : i);
    }
    add_function(*state, &after, "f2.part.0", 500);
    functions_shorten(*state, &before);
    VEC_FOR (function, &before.functions)
        sum += function->count;
    assert_int_equal(before.functions.count, MAX_KEPT_FUNCTIONS + 1);
    assert_int_equal(sum, 5050);

    change_vec changes = function_changes(*state, &before, &after);
    assert_int_equal(changes.count, 2);
    assert_string_equal(changes.items[0].name, "f2");
    assert_string_equal(changes.items[0].file, "app");
    assert_false(changes.items[0].has_before);
    assert_int_equal(changes.items[0].after.integer, 502);
    assert_int_equal(changes.items[1].before.integer, 90);
    assert_int_equal(changes.items[1].after.integer, 40);
}

static void the_cause_of_a_varying_count_follows_from_what_ran(void **state)
{
    struct result steady = SIMULATED(1000000, 1000050);
    struct result result = SIMULATED(1000, 1100);

    assert_null(variation_warning(*state, &steady));
    assert_non_null(strstr(variation_warning(*state, &result), "random addresses"));
    result.run.stability = STABILITY_FULL;
    result.run.used.threads = true;
    assert_non_null(strstr(variation_warning(*state, &result), "threads"));
    assert_null(strstr(variation_warning(*state, &result), "random"));
}

static void only_a_star_is_wild_in_a_name(void **state)
{
    (void)state;
    assert_true(text_matches_wildcards("parse-a-big-big", "parse-*-big"));
    assert_true(text_matches_wildcards("sort[1]?", "sort[1]?**"));
    assert_false(text_matches_wildcards("sort1", "sort[1]"));
    assert_false(text_matches_wildcards("parser", "*parse"));
}

TEST_GROUP(test_check)
{
    const struct CMUnitTest tests[] = {
        TEST(a_rise_is_judged_against_the_limit),
        TEST(one_run_on_each_side_can_pass_but_not_regress),
        TEST(only_what_means_the_same_is_judged),
        TEST(an_unchanged_program_seldom_regresses),
        TEST(a_count_moves_when_it_surely_differs),
        TEST(functions_are_matched_without_their_suffixes),
        TEST(a_shortened_list_still_names_what_grew),
        TEST(the_cause_of_a_varying_count_follows_from_what_ran),
        TEST(only_a_star_is_wild_in_a_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
