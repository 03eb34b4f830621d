#include "analyze/check.h"

#include <string.h>

#include "base/suggest.h"
#include "base/text.h"

const char *const check_verdict_names[CHECK_VERDICTS] = {"pass", "regression", "inconclusive"};

static const struct value *value_named(const struct result *result, const char *name)
{
    const struct value *alike = NULL;

    /* Modifiers differ by their case alone. */
    VEC_FOR (value, &result->counts.values) {
        if (strcmp(value->name, name) == 0)
            return value;
        if (!alike && name_equal(value->name, name))
            alike = value;
    }
    return alike;
}

/* The last that names it, or failing that the last for every event; NULL if there is none. */
static const struct limit *limit_for(const limit_vec *limits, const char *name, bool by_name_only)
{
    const struct limit *named = NULL;
    const struct limit *general = NULL;

    VEC_FOR (limit, limits) {
        if (!limit->event.text)
            general = by_name_only ? NULL : limit;
        else if (name_equal(limit->event.text, name))
            named = limit;
    }
    named = named ? named : general;
    return named && !named->is_none ? named : NULL;
}

int check_accept(const struct result *baseline, const limit_vec *limits, struct error *error)
{
    if (baseline->run.subject)
        return ERROR(error, EINVAL, "the baseline counts %s, and check can only launch a command",
                     baseline->run.subject);
    if (result_status(baseline))
        return ERROR(error, EINVAL,
                     "the baseline is of a run that failed; make it again with --update");
    VEC_FOR (limit, limits) {
        struct suggestions near = {.typed = limit->event.text};

        if (!near.typed || value_named(baseline, near.typed) ||
            (name_equal(near.typed, "elapsed") && result_has_time(baseline, TIME_ELAPSED)))
            continue;
        VEC_FOR (value, &baseline->counts.values)
            suggest_consider(&near, value->name);

        int rc = ERROR_AT(error, limit->event, "the baseline has no event '%s'", near.typed);
        suggest_hint(&near, error);
        return rc;
    }
    return 0;
}

int check_request(struct arena *arena, const struct result *baseline, struct request *request,
                  struct error *error)
{
    VEC_FOR (value, &baseline->counts.values) {
        int rc;

        if (value->is_own_metric && value->formula)
            rc = request_add_metric(arena, request,
                                    arena_join(arena, value->name, "=", value->formula), error);
        else
            rc = request_add_events(
                arena, request,
                value->modifiers ? arena_printf(arena, "{%s}:%s", value->name, value->modifiers)
                                 : value->name,
                error);
        if (rc < 0)
            return rc;
    }
    return 0;
}

int check_all_counted(struct arena *arena, const struct result *result, const char *whose,
                      const limit_vec *limits, struct error *error)
{
    VEC_FOR (value, &result->counts.values) {
        if (!value->reason.cause || !limit_for(limits, value->name, false))
            continue;

        int rc = ERROR(error, ENODATA, "%s is missing from %s", value->name, whose);
        error_hint(error, "%s. --max-increase '%s=none' leaves it out",
                   reason_full_text(arena, value->reason), value->name);
        return rc;
    }
    return 0;
}

static int differs(const struct value *value, const char *what, const char *before,
                   const char *after, struct error *error)
{
    int rc = ERROR(error, EINVAL, "%s cannot be judged: its %s is %s, and the baseline's is %s",
                   value->name, what, after ? after : "unknown", before ? before : "unknown");

    error_hint(error, "measure it as the baseline was, or make a new baseline with --update");
    return rc;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static int check_alike(const struct result *baseline, const struct value *before,
                       const struct result *result, const struct value *after, struct error *error)
{
    if (before->source != after->source)
        return differs(after, "source", source_names[before->source], source_names[after->source],
                       error);
    if (before->scope != after->scope)
        return differs(after, "scope", scope_names[before->scope], scope_names[after->scope],
                       error);
    if (after->source == SOURCE_MODELLED &&
        !same_text(baseline->run.cache_model, result->run.cache_model))
        return differs(after, "cache model", baseline->run.cache_model, result->run.cache_model,
                       error);
    if (before->formula && !same_text(before->formula, after->formula))
        return differs(after, "formula", before->formula, after->formula, error);
    return 0;
}

static void judge(struct arena *arena, struct check_result *checked, const struct value *before,
                  const struct value *after, double limit)
{
    struct comparison c = comparison_of(before, after, false, limit);
    bool is_no_higher = c.verdict == VERDICT_LOWER || c.verdict == VERDICT_SAME ||
                        (c.interval.is_known && c.interval.high <= 1 + limit &&
                         number_to_double(before->number) > 0);
    enum check_verdict verdict = c.verdict == VERDICT_HIGHER ? CHECK_REGRESSION
                                 : is_no_higher              ? CHECK_PASS
                                                             : CHECK_INCONCLUSIVE;

    VEC_ADD(arena, &checked->events,
            (struct checked_event){c, after->unit, before->number, after->number, verdict});
    if (verdict && unit_is_time(after->unit))
        strings_intern(arena, &checked->result.run.warnings,
                       "times drift with the state of the machine, which the interval cannot see; "
                       "guard instructions, or use 'hwcount compare'");
    if (verdict && checked->verdict != CHECK_REGRESSION)
        checked->verdict = verdict;
}

int check_judge(struct arena *arena, struct check_result *checked, const struct result *baseline,
                const limit_vec *limits, struct error *error)
{
    struct result *result = &checked->result;
    const struct limit *limit = limit_for(limits, "elapsed", true);
    bool has_hardware = false;

    if (limit && !result_has_time(result, TIME_ELAPSED))
        return ERROR(error, EINVAL, "elapsed time has a limit, and a simulated run has none");
    if (limit) {
        struct value before = result_time(baseline, TIME_ELAPSED);
        struct value after = result_time(result, TIME_ELAPSED);

        judge(arena, checked, &before, &after, limit->share);
    }
    VEC_FOR (after, &result->counts.values) {
        const struct value *before = value_named(baseline, after->name);

        limit = limit_for(limits, after->name, false);
        if (!limit)
            continue;
        if (!before || before->reason.cause)
            return ERROR(error, ENODATA, "%s is missing from the baseline; add it with --update",
                         after->name);

        int rc = check_alike(baseline, before, result, after, error);
        if (rc < 0)
            return rc;
        judge(arena, checked, before, after, limit->share);
        has_hardware |= after->source == SOURCE_HARDWARE;
    }
    if (has_hardware && !same_text(baseline->run.cpu, result->run.cpu))
        VEC_ADD(arena, &result->run.warnings,
                arena_printf(arena, "the baseline is from another kind of CPU: %s",
                             baseline->run.cpu ? baseline->run.cpu : "unknown"));
    return checked->events.count
               ? 0
               : ERROR(error, EINVAL, "no event has a limit, so there is nothing to judge");
}
