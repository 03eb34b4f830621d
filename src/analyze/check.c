#include "analyze/check.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyze/conditions.h"
#include "analyze/repeatable.h"

/* The runs that show whether a simulated count repeats, and that measure one that does not. */
enum { RUNS_TO_SEE_REPEAT = 3, RUNS_IF_VARYING = 10, MIN_NATIVE_RUNS = 5 };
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
    return limits_check_names(&task->limits, &names, "the baseline", error);
}

int check_request(struct arena *arena, const struct result *baseline, struct request *request,
                  struct error *error)
{
    VEC_FOR (value, &baseline->counts.values) {
        const char *text = value->name;
        int rc;

        if (value->modifiers)
            text = arena_printf(arena, "{%s}:%s", value->name, value->modifiers);
        if (value->is_own_metric && value->formula)
            rc = request_add_metric(arena, request,
                                    arena_join(arena, value->name, "=", value->formula), error);
        else
            rc = request_add_events(arena, request, text, error);
        if (rc < 0)
            return rc;
    }
    return 0;
}

int check_all_counted(struct arena *arena, const struct result *result, const char *whose,
                      const limit_vec *limits, struct error *error)
{
    VEC_FOR (value, &result->counts.values) {
        if (!value->reason.cause || !limit_for(limits, NULL, value->name))
            continue;

        int rc = ERROR(error, ENODATA, "%s is missing from %s", value->name, whose);
        error_hint(error, "%s. --max-increase '%s=none' leaves it out",
                   reason_full_text(arena, value->reason), value->name);
        return rc;
    }
    return 0;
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
    if (!texts_equal(inside_before, inside_after))
        return refuse_difference(after, "--inside", inside_before, inside_after, error);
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

static void judge_value(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, const char *region, const char *event,
                        double limit)
{
    struct value before = result_value(task->baseline, region, event);
    struct value after = result_value(&checked->result, region, event);
    double tolerance = engine_tolerance(task->baseline, &before, &checked->result);
    struct comparison c = comparison_of(&before, &after, false, MAX(tolerance, limit));

    c.region = region;
    accept_single_run(&c, &before, &after);
    comparison_judge(&c);
    VEC_ADD(arena, &checked->comparisons, c);
}

static int judge_totals(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, struct error *error)
{
    const struct result *result = &checked->result;
    const struct limit *limit = limits_find(&task->limits, "elapsed");

    if (limit && !limit->is_none) {
        if (!result_has_time(result, TIME_ELAPSED))
            return ERROR(error, EINVAL, "elapsed time has a limit, and a simulated run has none");
        judge_value(arena, task, checked, NULL, "elapsed", limit->share);
    }
    VEC_FOR (after, &result->counts.values) {
        const struct value *before = values_find(&task->baseline->counts.values, after->name);

        limit = limit_for(&task->limits, NULL, after->name);
        if (!limit)
            continue;
        if (!before || before->reason.cause)
            return ERROR(error, ENODATA, "%s is missing from the baseline; add it with --update",
                         after->name);
        if (after->reason.cause)
            return check_all_counted(arena, result, "this run", &task->limits, error);

        int rc = check_alike(arena, task->baseline, before, result, after, error);
        if (rc < 0)
            return rc;
        judge_value(arena, task, checked, NULL, after->name, limit->share);
    }
    return 0;
}

static int judge_region(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, const struct row *region, struct error *error)
{
    VEC_FOR (total, &checked->result.counts.values) {
        const struct limit *limit = limit_for(&task->limits, region->name, total->name);
        const struct value *before = values_find(&region->values, total->name);

        /* Some events, such as those from rusage, exist only for the whole run. */
        if (!limit || !before || before->reason.cause)
            continue;

        struct value after = result_value(&checked->result, region->name, total->name);
        if (after.reason.cause) {
            int rc = ERROR(error, ENODATA, "region '%s' of the baseline cannot be judged: %s",
                           region->name,
                           result_region(&checked->result, region->name)
                               ? reason_full_text(arena, after.reason)
                               : "the command did not enter it");

            error_hint(error, "--update drops it, and --max-increase '%s=none' leaves it out",
                       region->name);
            return rc;
        }
        judge_value(arena, task, checked, region->name, total->name, limit->share);
    }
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

int check_judge(struct arena *arena, const struct check_task *task, struct check_result *checked,
                struct error *error)
{
    int rc = judge_totals(arena, task, checked, error);

    VEC_FOR (region, &task->baseline->counts.regions)
        if (rc == 0)
            rc = judge_region(arena, task, checked, region, error);
    if (rc < 0)
        return rc;
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (!checked->comparisons.count)
        return ERROR(error, EINVAL, "no event has a limit, so there is nothing to judge");
    checked->verdict = comparisons_verdict(&checked->comparisons);
    find_causes(arena, task->baseline, checked);
    return 0;
}

/* Would more runs be wasted? They are if the runs so far pass, or cannot be judged at all. */
static bool is_settled(const struct check_task *task, const struct result *so_far)
{
    struct check_result checked = {.result = *so_far};
    struct arena scratch = {0};
    struct error ignored;
    int rc = check_judge(&scratch, task, &checked, &ignored);

    arena_free(&scratch);
    return rc < 0 || checked.verdict == CHECK_PASS;
}

unsigned check_runs_needed(const struct check_task *task, const struct result *so_far)
{
    unsigned baseline_runs = task->baseline ? task->baseline->runs : 0;
    unsigned runs = so_far->runs;

    if (!result_is_simulated(so_far))
        return task->runs ? task->runs : MAX(baseline_runs, MIN_NATIVE_RUNS);
    if (task->runs > 1 || (task->runs && task->updates))
        return task->runs;
    if (task->updates || !task->baseline)
        return result_varies(so_far) ? RUNS_IF_VARYING : RUNS_TO_SEE_REPEAT;

    bool baseline_varies = result_varies(task->baseline);
    if (runs == 1)
        return (task->runs || !baseline_varies) && is_settled(task, so_far) ? 1
                                                                            : RUNS_TO_SEE_REPEAT;
    if (is_settled(task, so_far) || (!baseline_varies && !result_varies(so_far)))
        return runs;
    return MAX(baseline_varies ? baseline_runs : 0, RUNS_IF_VARYING);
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
