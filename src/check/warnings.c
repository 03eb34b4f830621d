#include "check/warnings.h"

#include <string.h>
#include <sys/param.h>

#include "analyze/conditions.h"
#include "base/text.h"
#include "format/escape.h"
#include "report/comparison.h"

static void warn_of_comparison(struct arena *arena, const struct check_task *task,
                               struct result *result, const struct comparison *c,
                               string_vec *warnings)
{
    struct value before = result_value(task->baseline, c->region, c->event);
    const struct limit *limit = limit_for(&task->limits, c->region, before.name);
    double tolerance = engine_tolerance(task->baseline, &before, result);

    if (c->check != CHECK_PASS && unit_is_time(c->unit) && !source_is_simulator(before.source))
        strings_intern(arena, warnings,
                       "times drift with the state of the machine, which the interval cannot see; "
                       "guard instructions, or use 'hwcount compare'");
    if (task->updates)
        return;
    if (limit && c->threshold > limit->share && !c->floor) {
        const char *cause = "the new variables cost work at start-up";

        if (tolerance > limit->share && task->baseline->run.engine.samples_time)
            cause = "the baseline was timed by samples";
        else if (tolerance > limit->share)
            cause = before.source == SOURCE_MODELLED
                        ? "engines differ a little in what their models see"
                        : "engines differ a little in what they count";
        VEC_ADD(
            arena, warnings,
            arena_printf(arena, "%s, so the limit for %s is raised to %.3g%%; --update ends that",
                         cause, comparison_label(arena, c->event, c->region), 100 * c->threshold));
    }
    if (c->check == CHECK_REGRESSION && !before.functions.count && !c->region &&
        source_is_simulator(before.source))
        strings_intern(arena, warnings,
                       "the baseline has no functions' counts to name a cause by; one that is made "
                       "with --update has them");
}

static void note_unjudged(struct arena *arena, const struct check_task *task, struct result *result)
{
    const value_vec *values = &result->counts.values;
    string_vec names = {0};

    VEC_FOR (value, values)
        if (!check_limit_of(task, NULL, values, value) && !check_only_shows(task, values, value) &&
            limit_for(&task->limits, NULL, value->name))
            VEC_ADD(arena, &names, value->name);
    if (names.count)
        VEC_ADD(arena, &result->run.notes,
                arena_join(arena,
                           "ratios, and counts that vary with the machine's load, are judged only "
                           "if --max-increase names them",
                           ": ", names_text(arena, &names)));
}

static void note_lengths(struct arena *arena, struct check_result *checked)
{
    unsigned lengths = 0;

    VEC_FOR (c, &checked->comparisons)
        lengths = MAX(lengths, c->turn_lengths);
    if (lengths)
        VEC_ADD(arena, &checked->result.run.notes,
                arena_printf(arena,
                             "the counts depend on the order of the threads, so their means were "
                             "compared, from %u more runs in other orders",
                             lengths));
}

void check_add_warnings(struct arena *arena, const struct check_task *task,
                        struct check_result *checked)
{
    const struct result *baseline = task->baseline;
    struct result *result = &checked->result;
    string_vec *warnings = &result->run.warnings;

    note_unjudged(arena, task, result);
    if (!checked->comparisons.count)
        return;
    note_lengths(arena, checked);
    VEC_FOR (warning, &baseline->run.warnings)
        if (!task->updates && !name_find(warnings, *warning))
            VEC_ADD(arena, warnings, arena_join(arena, "in the baseline", ": ", *warning));
    if (task->compares_commands && !lists_equal(&baseline->run.command, &result->run.command))
        VEC_ADD(arena, warnings,
                arena_printf(arena, "the baseline is of another command: %s",
                             escape_command(arena, &baseline->run.command)));
    if (baseline->run.input_bytes && result->run.input_ran_out &&
        result->run.input_bytes > baseline->run.input_bytes)
        VEC_ADD(arena, warnings,
                "the command read more standard input than it did for the baseline");
    warn_of_other_conditions(arena, baseline, "the baseline", result, warnings);
    VEC_FOR (c, &checked->comparisons)
        warn_of_comparison(arena, task, result, c, warnings);
    VEC_FOR (region, &result->counts.regions)
        if (!task->updates && !result->run.framework && strcmp(region->name, OTHER_THREADS) != 0 &&
            !result_region(baseline, region->name))
            VEC_ADD(arena, warnings,
                    arena_printf(arena, "region '%s' is not in the baseline, and was not judged",
                                 region->name));
    changes_warn_if_unnamed(arena, &checked->causes, warnings);
}
