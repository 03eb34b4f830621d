#include "run/series.h"

#include <sys/param.h>

struct series series_begin(struct runner *runner, const struct series_options *options,
                           struct error *error)
{
    return (struct series){runner, runner->machine->arena, options, error, .began = clock_now()};
}

enum outcome series_run_once(struct series *s, const struct plan *plan,
                             const struct run_options *options, struct repeats *repeats)
{
    struct arena *arena = repeats && !repeats->result.runs ? s->arena : &s->scratch;

    arena_free(&s->scratch);

    enum outcome outcome = measure(s->runner, arena, plan, options, &s->last, s->error);
    if (outcome != OUTCOME_COUNTED)
        return outcome;
    if (run_has_failed(options, s->last.run.exit) || s->runner->signals.stop_signal)
        return OUTCOME_FAILED;
    if (result_status(&s->last))
        VEC_ADD(
            arena, &s->last.run.warnings,
            arena_printf(arena,
                         "a run ended with status %d, and is included because of --ignore-failure",
                         result_status(&s->last)));
    if (repeats)
        repeats_add(s->arena, repeats, &s->last);
    return outcome_of(s->arena->failed ? ERROR_NO_MEMORY(s->error) : 0);
}

void series_show_progress(const struct series *s, unsigned runs, double share)
{
    if (s->options->on_progress)
        s->options->on_progress(runs, MIN(share, 1), clock_now() - s->began);
}

struct result series_end(struct series *s)
{
    arena_adopt(s->arena, &s->scratch);
    return s->last;
}

enum outcome series_repeat(struct runner *runner, const struct plan *plan,
                           const struct run_options *options, const struct series_options *series,
                           struct result *result, struct error *error)
{
    struct series s = series_begin(runner, series, error);
    unsigned all = series->warmups + MAX(series->runs, 1);
    enum outcome outcome = OUTCOME_COUNTED;
    struct repeats repeats = {0};
    unsigned done = 0;

    if (!series->runs && !series->warmups)
        return measure(runner, s.arena, plan, options, result, error);
    runner_keep_events_open(runner, plan);
    for (; outcome == OUTCOME_COUNTED && done < all; done++) {
        series_show_progress(&s, done, (double)done / all);
        outcome = series_run_once(&s, plan, options, done < series->warmups ? NULL : &repeats);
    }
    *result = series_end(&s);
    if (outcome != OUTCOME_COUNTED && outcome != OUTCOME_FAILED)
        return outcome;
    if (repeats.result.runs) {
        repeats_finish(&repeats, plan, repeats.result.runs);
        *result = repeats.result;
        result->run.exit = s.last.run.exit;
    }
    if (outcome == OUTCOME_FAILED && all > 1)
        VEC_ADD(s.arena, &result->run.warnings,
                arena_printf(s.arena, "%s %u ended the series; these counts are %s",
                             done <= series->warmups ? "warm-up" : "run",
                             done <= series->warmups ? done : done - series->warmups,
                             repeats.result.runs ? "of the runs before it" : "its own"));
    return OUTCOME_COUNTED;
}
