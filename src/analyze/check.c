#include "analyze/check.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "analyze/conditions.h"
#include "analyze/repeatable.h"
#include "base/text.h"
#include "event/db.h"

enum { MAX_CAUSES = 10 };

int check_accept(struct arena *arena, const struct check_task *task, struct error *error)
{
    const struct result *baseline = task->baseline;
    string_vec names = limit_names_of(arena, baseline);

    if (baseline->run.subject)
        return ERROR(error, EINVAL, "the baseline counts %s, and check can only launch a command",
                     baseline->run.subject);
    if (result_status(baseline) && !task->ignores_failure)
        return ERROR(error, EINVAL,
                     "the baseline is of a run that failed; make it again with --update, or give "
                     "--ignore-failure");
    return limits_check_names(&task->own_limits, &names, "the baseline", error);
}

/* A shell tells of a command that a signal killed by a status of 128 more than the signal. */
static bool is_crash(struct exit_info exit)
{
    int signal = exit.code - 128;

    return exit.signal || signal == SIGILL || signal == SIGABRT || signal == SIGBUS ||
           signal == SIGFPE || signal == SIGKILL || signal == SIGSEGV;
}

bool check_accepts_exit(const struct check_task *task, struct exit_info so_far,
                        struct exit_info exit)
{
    int status = exit_status_of(exit);

    if (!status || (task->baseline && status == result_status(task->baseline)))
        return true;
    if (task->baseline && !task->updates)
        return false;
    return !is_crash(exit) && (!exit_status_of(so_far) || status == exit_status_of(so_far));
}

static bool varies_with_load(const struct value *value)
{
    const struct db_event *event = value_builtin(value);

    return !source_is_simulator(value->source) &&
           (unit_is_time(value->unit) || (event && event->is_noisy));
}

/* Every later baseline keeps its options or the names of its variables. */
bool check_follows_first_version(const struct check_task *task)
{
    return task->baseline && !task->updates && !task->baseline->run.options.count &&
           !task->baseline->run.variables.count;
}

bool check_only_shows(const struct check_task *task, const value_vec *values,
                      const struct value *value)
{
    const struct db_event *event = value_builtin(value);
    bool has_estimate = false;

    if ((event != db_find("instructions") && event != db_find("sim-syscalls")) ||
        limits_find(&task->limits, value->name))
        return false;
    VEC_FOR (other, values)
        has_estimate |= value_builtin(other) == db_find("sim-cycles");
    return has_estimate;
}

static bool needs_named_limit(const struct check_task *task, const value_vec *values,
                              const struct value *value)
{
    bool has_steady_count = false;

    if (!value->is_ratio && !varies_with_load(value))
        return false;
    VEC_FOR (other, values)
        has_steady_count |= !other->is_ratio && !varies_with_load(other);
    if (has_steady_count)
        return true;
    /*
     * Whoever counts nothing else means to guard it. A ratio can still rise as a program improves,
     * so that holds for one only in a baseline of version 0.1.0, which keeps its verdicts.
     */
    return value->is_ratio && !check_follows_first_version(task);
}

const struct limit *check_limit_of(const struct check_task *task, const char *region,
                                   const value_vec *values, const struct value *value)
{
    if (check_only_shows(task, values, value) ||
        (!limits_find(&task->limits, value->name) && needs_named_limit(task, values, value)))
        return NULL;
    return limit_for(&task->limits, region, value->name);
}

static int refuse_nothing_to_judge(const struct result *result, struct error *error)
{
    int rc = ERROR(error, EINVAL, "no event has a limit, so there is nothing to judge");

    VEC_FOR (value, &result->counts.values)
        if (value->is_ratio)
            error_hint(error,
                       "a ratio is judged only if a limit names it, as in --max-increase '%s=2%%'",
                       value->name);
    return rc;
}

int check_all_counted(struct arena *arena, const struct check_task *task,
                      const struct result *result, const char *whose, struct error *error)
{
    const value_vec *values = &result->counts.values;
    bool has_limit = limits_find(&task->limits, "elapsed");

    VEC_FOR (value, values) {
        bool is_judged = check_limit_of(task, NULL, values, value);

        has_limit |= is_judged;
        VEC_FOR (region, &result->counts.regions)
            has_limit = has_limit || check_limit_of(task, region->name, values, value);
        if (!value->reason.cause || !is_judged)
            continue;

        int rc = ERROR(error, ENODATA, "%s is missing from %s", value->name, whose);
        error_hint(error, "%s. --max-increase '%s=none' leaves it out",
                   reason_full_text(arena, value->reason), value->name);
        return rc;
    }
    return has_limit ? 0 : refuse_nothing_to_judge(result, error);
}

static int refuse_difference(const struct value *value, const char *what, const char *before,
                             const char *after, struct error *error)
{
    int rc = ERROR(error, EINVAL, "%s cannot be judged: its %s is %s, and the baseline's is %s",
                   value->name, what, after ? after : "none", before ? before : "none");

    error_hint(error, "measure it as the baseline was, or make a new baseline with --update");
    return rc;
}

/* Fails if the two values do not mean the same. */
static int check_alike(struct arena *arena, const struct result *baseline,
                       const struct value *before, const struct result *result,
                       const struct value *after, struct error *error)
{
    const char *inside_before = inside_text(arena, &baseline->run);
    const char *inside_after = inside_text(arena, &result->run);

    if (before->source != after->source)
        return refuse_difference(after, "source", source_names[before->source],
                                 source_names[after->source], error);
    if (before->scope != after->scope)
        return refuse_difference(after, "scope", scope_names[before->scope],
                                 scope_names[after->scope], error);
    if (!texts_equal(before->filter, after->filter))
        return refuse_difference(after, "--filter", before->filter, after->filter, error);
    if (!texts_equal(inside_before, inside_after))
        return refuse_difference(after, "--inside", inside_before, inside_after, error);
    if (!texts_equal(baseline->run.framework, result->run.framework))
        return refuse_difference(after, "--benchmarks", baseline->run.framework,
                                 result->run.framework, error);
    if (baseline->run.is_per_call != result->run.is_per_call)
        return refuse_difference(after, "--per-call", baseline->run.is_per_call ? "on" : "off",
                                 result->run.is_per_call ? "on" : "off", error);
    if (after->source == SOURCE_MODELLED &&
        !texts_equal(baseline->run.cache_model, result->run.cache_model))
        return refuse_difference(after, "cache model", baseline->run.cache_model,
                                 result->run.cache_model, error);
    /* A built-in name keeps its meaning when a release corrects or respells its formula. */
    if ((before->is_own_metric || after->is_own_metric) &&
        !texts_equal(before->formula, after->formula))
        return refuse_difference(after, "formula", before->formula, after->formula, error);
    return 0;
}

/*
 * One simulated run on each side gives no interval. It is enough for a pass, so that a program that
 * repeats costs one run, but never for a rise or a fall.
 */
static void accept_single_run(struct comparison *c, const struct value *before,
                              const struct value *after)
{
    struct interval point = {true, c->ratio, c->ratio};
    bool are_equal = number_to_double(before->number) == number_to_double(after->number);

    if (!source_is_simulator(after->source) || after->samples.count > 1 || c->interval.is_known)
        return;
    if (are_equal || (c->has_ratio && verdict_of(point, c->threshold, false) == VERDICT_SAME))
        c->verdict = VERDICT_SAME;
    if (are_equal && c->has_ratio) {
        c->interval = point;
        c->reason = NO_REASON;
    }
}

/*
 * Returns the least rise that is more than `amount`, and that no length of a turn explains: the
 * best of the new runs must lie above the worst of the baseline's.
 */
static double beyond_turns(const struct value *before, const struct value *after, double amount)
{
    if (before->has_turn_spread)
        amount = MAX(amount, before->turn_max - number_to_double(before->number));
    if (after->has_turn_spread)
        amount += MAX(number_to_double(after->number) - after->turn_min, 0);
    return amount;
}

static struct comparison compare_above_floor(const struct value *before, const struct value *after,
                                             double threshold, double least)
{
    double base = fabs(number_to_double(before->number)), floor = MAX(value_floor(after), least);

    if (floor > 0 || base == 0)
        floor = beyond_turns(before, after, floor);
    if (base > 0 && (before->has_turn_spread || after->has_turn_spread))
        threshold = beyond_turns(before, after, threshold * base) / base;

    bool has_floor = floor > threshold * base;
    struct comparison c =
        comparison_of(before, after, false, has_floor && base > 0 ? floor / base : threshold);

    c.floor = has_floor ? (unsigned)MIN(floor, UINT_MAX) : 0;
    accept_single_run(&c, before, after);
    if (has_floor && !c.interval.is_known &&
        fabs(number_to_double(c.after) - number_to_double(c.before)) <= floor)
        c.verdict = VERDICT_SAME;
    return c;
}

/* Returns what the variables that are new since the baseline cost, as a share of `before`. */
static double cost_of_new_variables(const struct check_task *task, const char *region,
                                    const char *key, const struct value *before,
                                    const struct value *after)
{
    if (!task->with_more_variables || number_to_double(before->number) <= 0)
        return 0;

    struct value more = result_value(task->with_more_variables, region, key);
    if (comparison_of(after, &more, false, 0).verdict != VERDICT_HIGHER)
        return 0;
    return (number_to_double(more.number) - number_to_double(after->number)) /
           number_to_double(before->number);
}

static bool is_other_threads(const struct check_task *task, const char *region)
{
    return task->baseline->run.inside.count && texts_equal(region, OTHER_THREADS);
}

/* A run with a single thread has no row for the others, as they did nothing. */
static struct value value_in(const struct check_task *task, const struct result *result,
                             const char *region, const char *key)
{
    if (!is_other_threads(task, region) || result_region(result, region))
        return result_value(result, region, key);

    struct value total = result_value(result, NULL, key);
    return (struct value){.name = total.name,
                          .unit = total.unit,
                          .status = total.status,
                          .source = total.source,
                          .scope = total.scope,
                          .reason = total.reason};
}

/* Other threads may do next to nothing, and their share then says little. */
static double floor_of_row(const struct check_task *task, const char *region, const char *key,
                           double limit)
{
    if (!is_other_threads(task, region))
        return 0;
    return limit * number_to_double(result_value(task->baseline, NULL, key).number);
}

static void judge_value(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, const char *region, const char *key,
                        double limit)
{
    struct value before = value_in(task, task->baseline, region, key);
    struct value after = value_in(task, &checked->result, region, key);
    double tolerance = engine_tolerance(task->baseline, &before, &checked->result);
    double allowance = cost_of_new_variables(task, region, key, &before, &after);
    struct comparison c = compare_above_floor(&before, &after, MAX(tolerance, limit) + allowance,
                                              floor_of_row(task, region, key, limit));

    c.region = region;
    c.event = key;
    comparison_judge(&c);
    VEC_ADD(arena, &checked->comparisons, c);
}

/* Its threshold is the limit that it would have, so its verdict says whether it has moved. */
static void show_value(struct arena *arena, const struct check_task *task,
                       struct check_result *checked, const char *region, const char *key)
{
    struct value before = value_in(task, task->baseline, region, key);
    struct value after = value_in(task, &checked->result, region, key);
    const struct limit *limit = limit_for(&task->limits, region, after.name);

    if (!limit || before.reason.cause || after.reason.cause || before.source != after.source)
        return;

    struct comparison c = compare_above_floor(&before, &after, limit->share, 0);
    c.region = region;
    c.event = key;
    c.is_only_shown = true;
    VEC_ADD(arena, &checked->comparisons, c);
}

/* Returns the name by which one of the run's totals is found in both results. */
static const char *key_of(struct arena *arena, const struct check_task *task,
                          const struct result *result, const struct value *value)
{
    const char *key = value_key(arena, &result->counts.values, value);

    return key != value->name ? key : value_key(arena, &task->baseline->counts.values, value);
}

static int judge_total(struct arena *arena, const struct check_task *task,
                       struct check_result *checked, const struct value *after, struct error *error)
{
    const struct result *result = &checked->result;
    const struct limit *limit = check_limit_of(task, NULL, &result->counts.values, after);
    const char *key = key_of(arena, task, result, after);
    const struct value *before = values_find(&task->baseline->counts.values, key);

    if (check_only_shows(task, &result->counts.values, after))
        show_value(arena, task, checked, NULL, key);
    /* A set of metrics, or -d, can have more events on this machine than on the baseline's. */
    if (!limit || (!before && !task->picks_events))
        return 0;
    if (!before || before->reason.cause)
        return ERROR(error, ENODATA, "%s is missing from the baseline; add it with --update", key);
    if (after->reason.cause)
        return check_all_counted(arena, task, result, "this run", error);

    int rc = check_alike(arena, task->baseline, before, result, after, error);
    if (rc < 0)
        return rc;
    judge_value(arena, task, checked, NULL, key, limit->share);
    return 0;
}

static int judge_totals(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, struct error *error)
{
    const struct result *result = &checked->result;
    const value_vec *old_values = &task->baseline->counts.values;
    const struct limit *limit = limits_find(&task->limits, "elapsed");

    if (limit && !limit->is_none) {
        if (!result_has_time(result, TIME_ELAPSED))
            return ERROR(error, EINVAL, "elapsed time has a limit, and a simulated run has none");
        judge_value(arena, task, checked, NULL, "elapsed", limit->share);
    }
    VEC_FOR (before, old_values)
        if (!task->picks_events && check_limit_of(task, NULL, old_values, before) &&
            !values_find(&result->counts.values, before->name))
            return ERROR(error, ENODATA, "%s of the baseline is missing from this run",
                         before->name);
    VEC_FOR (after, &result->counts.values) {
        int rc = judge_total(arena, task, checked, after, error);

        if (rc < 0)
            return rc;
    }
    return 0;
}

static int judge_region(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, const char *region, struct error *error)
{
    const value_vec *totals = &checked->result.counts.values;

    VEC_FOR (total, totals) {
        const struct limit *limit = check_limit_of(task, region, totals, total);
        const char *key = key_of(arena, task, &checked->result, total);
        struct value before = value_in(task, task->baseline, region, key);

        if (check_only_shows(task, totals, total))
            show_value(arena, task, checked, region, key);
        /* Some events, such as those from rusage, exist only for the whole run. */
        if (!limit || before.reason.cause)
            continue;

        struct value after = value_in(task, &checked->result, region, key);
        if (after.reason.cause) {
            int rc = ERROR(
                error, ENODATA, "region '%s' of the baseline cannot be judged: %s", region,
                result_region(&checked->result, region) ? reason_full_text(arena, after.reason)
                                                        : "the command did not enter it");

            error_hint(error, "--update drops it, and --max-increase '%s=none' leaves it out",
                       region);
            return rc;
        }
        judge_value(arena, task, checked, region, key, limit->share);
    }
    return 0;
}

static int judge_regions(struct arena *arena, const struct check_task *task,
                         struct check_result *checked, struct error *error)
{
    const struct result *result = &checked->result;

    VEC_FOR (region, &task->baseline->counts.regions) {
        bool is_removed = result->counts.are_benchmarks && !result_region(result, region->name);
        int rc = is_removed ? 0 : judge_region(arena, task, checked, region->name, error);

        if (rc < 0)
            return rc;
    }
    if (is_other_threads(task, OTHER_THREADS) && result_region(result, OTHER_THREADS) &&
        !result_region(task->baseline, OTHER_THREADS))
        return judge_region(arena, task, checked, OTHER_THREADS, error);
    return 0;
}

/* The causes are those of the first event that regressed and has its functions on both sides. */
static void find_causes(struct arena *arena, const struct result *baseline,
                        struct check_result *checked)
{
    VEC_FOR (c, &checked->comparisons) {
        struct value before = result_value(baseline, NULL, c->event);
        struct value after = result_value(&checked->result, NULL, c->event);

        if (c->check != CHECK_REGRESSION || !before.functions.count || !after.functions.count)
            continue;

        change_vec changes = function_changes(arena, &before, &after);
        VEC_FOR (change, &changes)
            if (checked->causes.count < MAX_CAUSES && change->size >= changes.items[0].size / 100)
                VEC_ADD(arena, &checked->causes, *change);
        return;
    }
}

/* Work that has moved to a process in the background is not counted, and would pass. */
static int check_no_work_escaped(const struct check_task *task, const struct result *result,
                                 struct error *error)
{
    if (result->run.runs_with_survivors < MAX(result->runs, 1) ||
        task->baseline->run.runs_with_survivors || check_follows_first_version(task))
        return 0;

    int rc = ERROR(error, EINVAL,
                   "the command left processes running, unlike the baseline's, so "
                   "not all of its work was counted");
    error_hint(error, "make the command wait for them, or accept that with --update");
    return rc;
}

static bool is_any_judged(const comparison_vec *comparisons)
{
    VEC_FOR (c, comparisons)
        if (c->is_judged)
            return true;
    return false;
}

int check_judge(struct arena *arena, const struct check_task *task, struct check_result *checked,
                struct error *error)
{
    int rc = check_no_work_escaped(task, &checked->result, error);

    /* The sum of a framework's benchmarks rises with each that is added. */
    if (rc == 0 && !checked->result.counts.are_benchmarks)
        rc = judge_totals(arena, task, checked, error);
    if (rc < 0 || (rc = judge_regions(arena, task, checked, error)) < 0)
        return rc;
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (!is_any_judged(&checked->comparisons))
        return refuse_nothing_to_judge(&checked->result, error);
    checked->verdict = comparisons_verdict(&checked->comparisons);
    find_causes(arena, task->baseline, checked);
    return 0;
}

static bool values_have_moved(const value_vec *before, const value_vec *after)
{
    if (before->count != after->count)
        return true;
    for (size_t i = 0; i < after->count; i++) {
        const struct value *old = &before->items[i];
        const struct value *newer = &after->items[i];
        struct comparison c = comparison_of(old, newer, false, REPEAT_TOLERANCE);

        accept_single_run(&c, old, newer);
        if (strcmp(old->name, newer->name) != 0 || old->source != newer->source ||
            old->scope != newer->scope || !texts_equal(old->formula, newer->formula))
            return true;
        /* Without an interval, nothing shows that a different figure is only noise. */
        if (c.verdict == VERDICT_HIGHER || c.verdict == VERDICT_LOWER ||
            (c.verdict == VERDICT_INCONCLUSIVE && c.has_ratio && !c.interval.is_known))
            return true;
    }
    return false;
}

bool check_has_moved(const struct result *baseline, const struct result *result)
{
    if (baseline->counts.regions.count != result->counts.regions.count)
        return true;
    VEC_FOR (region, &result->counts.regions) {
        const struct row *before = result_region(baseline, region->name);

        if (!before || values_have_moved(&before->values, &region->values))
            return true;
    }
    return values_have_moved(&baseline->counts.values, &result->counts.values);
}
