#include "run/check_run.h"

/* A later run is freed when the next begins, so its functions are copied to the series' result. */
static void copy_functions(struct arena *arena, const struct result *run, struct result *total)
{
    for (size_t i = 0; i < total->counts.values.count; i++)
        VEC_FOR (function, &run->counts.values.items[i].functions)
            VEC_ADD(arena, &total->counts.values.items[i].functions,
                    (struct function_count){arena_keep(arena, function->name),
                                            arena_keep(arena, function->file), function->count});
}

enum outcome check_run(struct runner *runner, const struct plan *plan,
                       const struct measure_options *options, const struct check_task *task,
                       struct result *result, struct error *error)
{
    struct series series = series_begin(runner, &options->series, error);
    struct run_options run = options->run;
    enum outcome outcome = OUTCOME_COUNTED;
    struct repeats repeats = {0};
    /* Naming functions takes time, which a check that passes in its first run need not spend. */
    unsigned run_with_functions = task->updates ? 0 : 1;
    unsigned needed = 1;

    runner_keep_events_open(runner, plan);
    for (unsigned i = 0; i < options->series.warmups && outcome == OUTCOME_COUNTED; i++)
        outcome = series_run_once(&series, plan, &run, NULL);
    for (unsigned done = 0; done < needed && outcome == OUTCOME_COUNTED; done++) {
        series_show_progress(&series, done, (double)done / needed);
        run.keeps_functions = done == run_with_functions;
        outcome = series_run_once(&series, plan, &run, &repeats);
        if (outcome == OUTCOME_COUNTED && run.keeps_functions && done)
            copy_functions(series.arena, &series.last, &repeats.result);
        if (outcome == OUTCOME_COUNTED && done + 1 == needed) {
            repeats_finish(&repeats, plan, needed);
            needed = check_runs_needed(task, &repeats.result);
        }
    }
    *result = series_end(&series);
    if (outcome == OUTCOME_COUNTED)
        *result = repeats.result;
    return outcome;
}
