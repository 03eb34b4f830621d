#include "run/compare_run.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

struct compare_run {
    struct series series;
    const struct plan *plan;
    const struct compare_options *options;
    const struct run_options *commands;
    struct compare_result *compared;
    struct repeats *repeats;
    size_t *order;
    unsigned short chance[3];
};

static enum outcome prepare(struct compare_run *t)
{
    static const struct plan nothing = {.passes = 1, .turns = 1};
    struct series *s = &t->series;
    struct run_options options = t->commands[0];

    options.command = t->options->prepare;
    options.timeout_ns = 0;

    enum outcome outcome =
        options.command ? series_run_once(s, &nothing, &options, NULL) : OUTCOME_COUNTED;
    if (outcome == OUTCOME_FAILED && !s->runner->signals.stop_signal)
        return outcome_of(ERROR(s->error, ECHILD, "the --prepare command failed with status %d",
                                result_status(&s->last)));
    return outcome;
}

static enum outcome run_round(struct compare_run *t, bool counts)
{
    size_t count = t->compared->commands.count;
    enum outcome outcome = OUTCOME_COUNTED;

    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)nrand48(t->chance) % (i + 1);

        t->order[i] = t->order[other];
        t->order[other] = i;
    }
    for (size_t i = 0; i < count && outcome == OUTCOME_COUNTED; i++) {
        size_t which = t->order[i];

        outcome = prepare(t);
        if (outcome == OUTCOME_COUNTED)
            outcome = series_run_once(&t->series, t->plan, &t->commands[which],
                                      counts ? &t->repeats[which] : NULL);
        if (outcome == OUTCOME_FAILED)
            error_describe(t->series.error, (struct word){0},
                           "'%s' ended with status %d, so nothing is compared",
                           t->compared->commands.items[which], result_status(&t->series.last));
    }
    return outcome;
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
    double spent = (double)(clock_now() - t->series.began) / (double)t->options->budget_ns;

    series_show_progress(&t->series, rounds,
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

enum outcome compare_run(struct runner *runner, const struct plan *plan,
                         const struct run_options *commands, const struct compare_options *options,
                         struct compare_result *compared, struct result *last, struct error *error)
{
    struct arena *arena = runner->machine->arena;
    size_t count = compared->commands.count;
    int64_t now = clock_now();
    struct compare_run t = {
        series_begin(runner, &options->series, error),
        plan,
        options,
        commands,
        compared,
        arena_array(arena, count, sizeof(struct repeats)),
        arena_array(arena, count, sizeof(size_t)),
        {(unsigned short)getpid(), (unsigned short)(now >> 16), (unsigned short)now}};
    struct stopping stopping = {0};
    unsigned rounds = 0;
    enum outcome outcome = OUTCOME_COUNTED;

    if (!t.repeats || !t.order)
        return outcome_of(ERROR_NO_MEMORY(error));
    runner_keep_events_open(runner, plan);
    for (unsigned i = 0; i < options->series.warmups && outcome == OUTCOME_COUNTED; i++)
        outcome = run_round(&t, false);
    t.series.began = clock_now();
    while (outcome == OUTCOME_COUNTED && !is_enough(&t, &stopping, rounds) &&
           (outcome = run_round(&t, true)) == OUTCOME_COUNTED)
        rounds++;
    *last = series_end(&t.series);
    if (outcome == OUTCOME_FAILED && runner->signals.stop_signal && rounds)
        VEC_ADD(arena, &compared->warnings, "a signal ended the comparison early");
    else if (outcome != OUTCOME_COUNTED)
        return outcome;
    for (size_t i = 0; i < count; i++) {
        repeats_finish(&t.repeats[i], plan, rounds);
        if (runner_input_note(runner))
            strings_intern(arena, &t.repeats[i].result.run.notes, runner_input_note(runner));
    }
    judge(&t, arena, compared);
    return outcome_of(arena->failed ? ERROR_NO_MEMORY(error) : 0);
}
