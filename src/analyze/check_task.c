#include "analyze/check_task.h"

#include <signal.h>

#include "base/text.h"
#include "event/db.h"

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

int check_refuse_nothing_to_judge(const struct result *result, struct error *error)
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
    return has_limit ? 0 : check_refuse_nothing_to_judge(result, error);
}
