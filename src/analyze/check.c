#include "analyze/check.h"

#include <sys/param.h>

#include "analyze/conditions.h"
#include "base/text.h"

enum { MAX_CAUSES = 10 };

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

static void judge_value(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, const char *region, const char *key,
                        double limit)
{
    VEC_ADD(arena, &checked->comparisons,
            check_judge_value(task, &checked->result, region, key, limit));
}

static void show_value(struct arena *arena, const struct check_task *task,
                       struct check_result *checked, const char *region, const char *key)
{
    struct value before = check_value_in(task, task->baseline, region, key);
    struct value after = check_value_in(task, &checked->result, region, key);
    const struct limit *limit = limit_for(&task->limits, region, after.name);

    if (!limit || before.reason.cause || after.reason.cause || before.source != after.source)
        return;

    struct comparison c = check_show_value(&before, &after, limit->share);
    c.region = region;
    c.event = key;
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
        struct value before = check_value_in(task, task->baseline, region, key);

        if (check_only_shows(task, totals, total))
            show_value(arena, task, checked, region, key);
        /* Some events, such as those from rusage, exist only for the whole run. */
        if (!limit || before.reason.cause)
            continue;

        struct value after = check_value_in(task, &checked->result, region, key);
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
    if (check_is_other_threads(task, OTHER_THREADS) && result_region(result, OTHER_THREADS) &&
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
        return check_refuse_nothing_to_judge(&checked->result, error);
    checked->verdict = comparisons_verdict(&checked->comparisons);
    find_causes(arena, task->baseline, checked);
    return 0;
}
