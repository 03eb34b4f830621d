#include "check/framework.h"

#include "check/measure.h"

struct result framework_split(const struct result *whole, const struct row *benchmark)
{
    struct result result = *whole;

    result.counts = (struct counts){.values = benchmark->values};
    /* Each gets warnings of its own, which must not be written over another's. */
    result.run.warnings.capacity = result.run.notes.capacity = 0;
    return result;
}

void framework_join(struct arena *arena, struct result *whole, const char *name,
                    const struct result *benchmark)
{
    if (!whole->counts.are_benchmarks) {
        *whole = *benchmark;
        whole->counts =
            (struct counts){benchmark->counts.values, .has_regions = true, .are_benchmarks = true};
    }
    VEC_ADD(arena, &whole->counts.regions,
            (struct row){.id = -1, .name = name, .calls = 1, .values = benchmark->counts.values});
}

static const struct result *part_of(struct arena *arena, const struct result *whole,
                                    const char *name)
{
    const struct row *row = whole ? result_region(whole, name) : NULL;
    struct result *part = row ? ARENA_NEW(arena, struct result) : NULL;

    if (part)
        *part = framework_split(whole, row);
    return part;
}

struct check_task framework_task(struct arena *arena, const struct check_task *whole,
                                 const char *name, const struct result *baseline)
{
    const struct limit *own = limits_find(&whole->limits, name);
    struct check_task task = *whole;

    task.baseline = own && own->is_none ? NULL : baseline;
    task.with_more_variables = part_of(arena, whole->with_more_variables, name);
    task.own_limits = task.limits = (limit_vec){0};
    VEC_FOR (limit, &whole->limits) {
        struct limit copy = *limit;

        /* As with a region, the benchmark's own limit goes first, unless an event is left out. */
        if (own && !(copy.is_none && copy.name.text))
            copy = (struct limit){copy.name, own->is_none, own->share};
        VEC_ADD(arena, &task.limits, copy);
    }
    return task;
}

static void add_findings(struct arena *arena, const char *name, const struct check_result *part,
                         struct check_result *whole)
{
    const char *explanation = NULL;

    VEC_FOR (c, &part->comparisons) {
        c->region = name;
        VEC_ADD(arena, &whole->comparisons, *c);
    }
    VEC_FOR (cause, &part->causes) {
        cause->region = name;
        VEC_ADD(arena, &whole->causes, *cause);
    }
    VEC_FOR (sentence, &part->explanation)
        explanation = arena_join(arena, explanation, " ", *sentence);
    if (explanation)
        VEC_ADD(arena, &whole->explanation, arena_join(arena, name, ": ", explanation));
}

/* Returns "a, b and 3 more" for the benchmarks of `these` that `those` lacks; or NULL. */
static const char *names_missing(struct arena *arena, const struct result *these,
                                 const struct result *those)
{
    enum { NAMES_SHOWN = 5 };
    const char *names = NULL;
    size_t count = 0;

    VEC_FOR (row, &these->counts.regions)
        if (!result_region(those, row->name) && count++ < NAMES_SHOWN)
            names = arena_join(arena, names, ", ", row->name);
    return count > NAMES_SHOWN ? arena_printf(arena, "%s and %zu more", names, count - NAMES_SHOWN)
                               : names;
}

/* As in a suite, a benchmark may come or go, unless --strict is given or none is left to judge. */
static int account_for_others(struct arena *arena, const struct check_task *task,
                              struct check_result *checked, struct error *error)
{
    const char *added = names_missing(arena, &checked->result, task->baseline);
    const char *removed = names_missing(arena, task->baseline, &checked->result);
    string_vec *warnings = &checked->result.run.warnings;

    if (added)
        VEC_ADD(arena, warnings,
                arena_printf(arena, "not in the baseline, and so not judged: %s", added));
    if (removed)
        VEC_ADD(arena, warnings,
                arena_printf(arena, "in the baseline, but not in this run: %s", removed));
    if (checked->comparisons.count && !(task->is_strict && (added || removed)))
        return 0;

    int rc = ERROR(error, ENODATA, "%s",
                   checked->comparisons.count
                       ? "--strict allows no new or removed benchmark"
                       : "no benchmark is both in this run and in the baseline, and has a limit");
    error_hint(error, "new: %s; removed: %s. --update makes a baseline of this run",
               added ? added : "none", removed ? removed : "none");
    return rc;
}

int framework_conclude(struct arena *arena, const struct check_task *task,
                       struct check_result *checked, struct error *error)
{
    string_vec names = limit_names_of(arena, &checked->result);

    VEC_FOR (row, &checked->result.counts.regions) {
        struct check_task own =
            framework_task(arena, task, row->name, part_of(arena, task->baseline, row->name));
        struct check_result part = {.result = framework_split(&checked->result, row)};
        int rc = check_conclude(arena, &own, &part, error);

        if (rc < 0)
            return rc;
        add_findings(arena, row->name, &part, checked);
    }
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    checked->is_updated = task->updates;
    if (task->updates)
        return limits_check_names(&task->own_limits, &names, "this run", error);
    checked->verdict = comparisons_verdict(&checked->comparisons);
    return account_for_others(arena, task, checked, error);
}
