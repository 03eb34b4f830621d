#include "run/series.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "result/repeats.h"

struct series {
    struct runner *runner;
    struct arena *arena;
    const struct plan *plan;
    const struct series_options *options;
    struct error *error;
    int64_t began;
    struct arena scratch; /* holds the last run, unless that is a first one */
    struct result last;
};

/* Returns an outcome. A run that succeeds is added to `repeats`, unless that is NULL. */
static int run_once(struct series *s, const struct plan *plan, const struct run_options *options,
                    struct repeats *repeats)
{
    bool is_first = repeats && !repeats->result.runs;

    arena_free(&s->scratch);

    int rc =
        measure(s->runner, is_first ? s->arena : &s->scratch, plan, options, &s->last, s->error);
    if (rc == 0 && (result_status(&s->last) || s->runner->signals.stop_signal))
        return OUTCOME_FAILED;
    if (rc == 0 && repeats)
        repeats_add(s->arena, repeats, &s->last);
    return s->arena->failed ? ERROR_NO_MEMORY(s->error) : rc;
}

static void show_progress(const struct series *s, unsigned runs, double share)
{
    if (s->options->on_progress)
        s->options->on_progress(runs, MIN(share, 1), clock_now() - s->began);
}

static void note_input(struct series *s, struct result *result)
{
    const char *note = runner_input_note(s->runner);

    if (note)
        strings_intern(s->arena, &result->run.notes, note);
}

int series_repeat(struct runner *runner, const struct plan *plan, const struct run_options *options,
                  const struct series_options *series, struct result *result, struct error *error)
{
    struct series s = {runner, runner->machine->arena, plan, series, error, .began = clock_now()};
    unsigned all = series->warmups + MAX(series->runs, 1);
    struct repeats repeats = {0};
    unsigned done = 0;
    int rc = 0;

    if (!series->runs && !series->warmups)
        return measure(runner, s.arena, plan, options, result, error);
    runner_keep_events_open(runner, plan);
    for (; rc == 0 && done < all; done++) {
        show_progress(&s, done, (double)done / all);
        rc = run_once(&s, plan, options, done < series->warmups ? NULL : &repeats);
    }
    arena_adopt(s.arena, &s.scratch);
    *result = s.last;
    if (rc != 0 && rc != OUTCOME_FAILED)
        return rc;
    if (repeats.result.runs) {
        repeats_finish(&repeats, plan, repeats.result.runs);
        *result = repeats.result;
        result->run.exit = s.last.run.exit;
    }
    if (rc == OUTCOME_FAILED && all > 1)
        VEC_ADD(s.arena, &result->run.warnings,
                arena_printf(s.arena, "%s %u ended the series; these counts are %s",
                             done <= series->warmups ? "warm-up" : "run",
                             done <= series->warmups ? done : done - series->warmups,
                             repeats.result.runs ? "of the runs before it" : "its own"));
    note_input(&s, result);
    return 0;
}

struct compare_run {
    struct series series;
    const struct run_options *options;
    struct compare_result *compared;
    struct repeats *repeats;
    size_t *order;
    unsigned short chance[3];
};

static int prepare(struct compare_run *t)
{
    static const struct plan nothing = {.passes = 1, .turns = 1};
    struct series *s = &t->series;
    struct run_options options = t->options[0];

    options.command = s->options->prepare;
    options.timeout_ns = 0;

    int rc = options.command ? run_once(s, &nothing, &options, NULL) : 0;
    if (rc == OUTCOME_FAILED && !s->runner->signals.stop_signal)
        return ERROR(s->error, ECHILD, "the --prepare command failed with status %d",
                     result_status(&s->last));
    return rc;
}

static int run_round(struct compare_run *t, bool counts)
{
    size_t count = t->compared->commands.count;
    int rc = 0;

    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)nrand48(t->chance) % (i + 1);

        t->order[i] = t->order[other];
        t->order[other] = i;
    }
    for (size_t i = 0; i < count && rc == 0; i++) {
        size_t which = t->order[i];

        rc = prepare(t);
        if (rc == 0)
            rc = run_once(&t->series, t->series.plan, &t->options[which],
                          counts ? &t->repeats[which] : NULL);
        if (rc == OUTCOME_FAILED)
            error_describe(t->series.error, (struct word){0},
                           "'%s' ended with status %d, so nothing is compared",
                           t->compared->commands.items[which], result_status(&t->series.last));
    }
    return rc;
}

static void judge(struct compare_run *t, struct arena *arena, struct compare_result *compared)
{
    for (size_t i = 0; i < compared->commands.count; i++)
        VEC_ADD(arena, &compared->results, t->repeats[i].result);
    if (!arena->failed)
        compare_judge(arena, compared);
}

static bool is_enough(struct compare_run *t, struct stopping *stopping, unsigned rounds)
{
    const struct series_options *options = t->series.options;
    double spent = (double)(clock_now() - t->series.began) / (double)options->budget_ns;

    show_progress(&t->series, rounds,
                  options->runs ? (double)rounds / options->runs
                                : MIN(spent, (double)rounds / MIN_ROUNDS));
    if (options->runs)
        return rounds == options->runs;
    if (rounds == MAX_RUNS || (spent >= 1 && rounds >= MIN_ROUNDS))
        return true;
    if (!stopping_looks(stopping, rounds))
        return false;

    struct arena scratch = {0};
    struct compare_result so_far = *t->compared;
    judge(t, &scratch, &so_far);

    bool stops = !scratch.failed &&
                 stopping_decide(stopping, rounds, compare_widest(&so_far), so_far.threshold);
    arena_free(&scratch);
    return stops;
}

int series_compare(struct runner *runner, const struct plan *plan,
                   const struct run_options *options, const struct series_options *series,
                   struct compare_result *compared, struct result *last, struct error *error)
{
    struct arena *arena = runner->machine->arena;
    size_t count = compared->commands.count;
    int64_t now = clock_now();
    struct compare_run t = {
        {runner, arena, plan, series, error, .began = now},
        options,
        compared,
        arena_array(arena, count, sizeof(struct repeats)),
        arena_array(arena, count, sizeof(size_t)),
        {(unsigned short)getpid(), (unsigned short)(now >> 16), (unsigned short)now}};
    struct stopping stopping = {0};
    unsigned rounds = 0;
    int rc = 0;

    if (!t.repeats || !t.order)
        return ERROR_NO_MEMORY(error);
    runner_keep_events_open(runner, plan);
    for (unsigned i = 0; i < series->warmups && rc == 0; i++)
        rc = run_round(&t, false);
    t.series.began = clock_now();
    while (rc == 0 && !is_enough(&t, &stopping, rounds) && (rc = run_round(&t, true)) == 0)
        rounds++;
    arena_adopt(arena, &t.series.scratch);
    *last = t.series.last;
    if (rc == OUTCOME_FAILED && runner->signals.stop_signal && rounds)
        VEC_ADD(arena, &compared->warnings, "a signal ended the comparison early");
    else if (rc != 0)
        return rc;
    for (size_t i = 0; i < count; i++) {
        repeats_finish(&t.repeats[i], plan, rounds);
        note_input(&t.series, &t.repeats[i].result);
    }
    judge(&t, arena, compared);
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}
