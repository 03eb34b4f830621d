#include "run/compare_run.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

struct compare_run {
    struct series series;
    const struct plan *plan;
    const struct compare_options *options;
    struct compare_result *compared;
    struct repeats *repeats; /* One for each command. */
    size_t *order;
    unsigned short random_state[3];

    /* A round runs `count` commands from `first` on: all of them, unless they take turns. */
    size_t first, count;
    unsigned rounds;        /* How many of those rounds are finished. */
    unsigned rounds_wanted; /* 0 for as many as the intervals need. */
};

static enum outcome run_untimed(struct compare_run *t, char **command, const char *option)
{
    static const struct plan nothing = {.passes = 1, .turns = 1};
    const struct run_options *common = &t->options->run;
    const struct run_options options = {.command = command,
                                        .is_silenced = common->is_silenced,
                                        .joins_stdout = common->joins_stdout};
    struct series *s = &t->series;
    enum outcome outcome = command ? series_run_once(s, &nothing, &options, NULL) : OUTCOME_COUNTED;

    if (outcome == OUTCOME_FAILED && !s->runner->signals.stop_signal)
        return outcome_of(ERROR(s->error, ECHILD, "the %s command failed with status %d", option,
                                result_status(&s->last)));
    return outcome;
}

static enum outcome run_command(struct compare_run *t, size_t index, bool is_warmup)
{
    const struct compare_command *command = &t->options->commands[index];
    struct run_options options = t->options->run;
    struct series *s = &t->series;
    enum outcome outcome = run_untimed(t, command->prepare, "--prepare");

    options.command = command->command;
    if (outcome == OUTCOME_COUNTED)
        outcome = series_run_once(s, t->plan, &options, is_warmup ? NULL : &t->repeats[index]);
    if (outcome == OUTCOME_FAILED)
        error_describe(s->error, (struct word){0}, "'%s' ended with status %d in %s",
                       t->compared->commands.items[index], result_status(&s->last),
                       is_warmup ? "a warm-up" : arena_printf(s->arena, "round %u", t->rounds + 1));
    return outcome;
}

static enum outcome run_round(struct compare_run *t, bool is_warmup)
{
    enum outcome outcome = OUTCOME_COUNTED;

    for (size_t i = 0; i < t->count; i++) {
        size_t other = (size_t)nrand48(t->random_state) % (i + 1);

        t->order[i] = t->order[other];
        t->order[other] = t->first + i;
    }
    for (size_t i = 0; i < t->count && outcome == OUTCOME_COUNTED; i++)
        outcome = run_command(t, t->order[i], is_warmup);
    return outcome;
}

static bool are_intervals_tight(struct compare_run *t, struct stopping *stopping)
{
    struct compare_result so_far = *t->compared;
    struct arena scratch = {0};

    for (size_t i = 0; i < t->count; i++)
        VEC_ADD(&scratch, &so_far.results, t->repeats[t->first + i].result);
    if (!scratch.failed)
        compare_judge(&scratch, &so_far);

    bool are_tight =
        !scratch.failed && stopping_decide(stopping, t->rounds, compare_widest(&so_far), 1);
    arena_free(&scratch);
    return are_tight;
}

static bool has_enough_rounds(struct compare_run *t, struct stopping *stopping)
{
    double budget =
        (double)t->options->budget_ns * (double)t->count / (double)t->compared->commands.count;
    double spent = (double)(clock_now() - t->series.began) / budget;

    series_show_progress(&t->series, t->rounds,
                         t->rounds_wanted ? (double)t->rounds / t->rounds_wanted
                                          : MIN(spent, (double)t->rounds / MIN_ROUNDS));
    if (t->rounds_wanted)
        return t->rounds == t->rounds_wanted;
    if (t->rounds == MAX_RUNS || (spent >= 1 && t->rounds >= MIN_ROUNDS))
        return true;
    return stopping_looks(stopping, t->rounds) && are_intervals_tight(t, stopping);
}

static enum outcome run_rounds(struct compare_run *t, size_t first, size_t count)
{
    enum outcome outcome = OUTCOME_COUNTED;
    struct stopping stopping = {0};

    t->first = first;
    t->count = count;
    t->rounds = 0;
    for (unsigned i = 0; i < t->options->series.warmups && outcome == OUTCOME_COUNTED; i++)
        outcome = run_round(t, true);
    t->series.began = clock_now();
    while (outcome == OUTCOME_COUNTED && !has_enough_rounds(t, &stopping)) {
        outcome = run_round(t, false);
        t->rounds += outcome == OUTCOME_COUNTED;
    }
    return outcome;
}

/* One command's --setup may undo another's, so each has all of its runs before the next begins. */
static enum outcome run_in_turn(struct compare_run *t)
{
    size_t count = t->compared->commands.count;
    enum outcome outcome = OUTCOME_COUNTED;

    for (size_t i = 0; i < count && outcome == OUTCOME_COUNTED; i++) {
        t->rounds = 0;
        outcome = run_untimed(t, t->options->commands[i].setup, "--setup");
        if (outcome == OUTCOME_COUNTED)
            outcome = run_rounds(t, i, 1);
        if (outcome == OUTCOME_COUNTED)
            outcome = run_untimed(t, t->options->commands[i].cleanup, "--cleanup");
        t->rounds_wanted = t->rounds;
        /* No round is whole until the last command has had its run. */
        if (i + 1 < count)
            t->rounds = 0;
    }
    return outcome;
}

static void finish(struct compare_run *t, enum outcome outcome)
{
    struct compare_result *compared = t->compared;
    struct arena *arena = t->series.arena;

    if (outcome != OUTCOME_COUNTED) {
        VEC_ADD(arena, &compared->warnings,
                arena_printf(arena, "%s; these figures are of the %u finished round%s",
                             t->series.runner->signals.stop_signal
                                 ? "a signal ended the comparison early"
                                 : t->series.error->message,
                             t->rounds, t->rounds == 1 ? "" : "s"));
        /* A comparison that was cut short must not look like one that passed. */
        compared->limits.count = 0;
    }
    for (size_t i = 0; i < compared->commands.count; i++) {
        repeats_finish(&t->repeats[i], t->plan, t->rounds);
        VEC_ADD(arena, &compared->results, t->repeats[i].result);
    }
    if (!arena->failed)
        compare_judge(arena, compared);
}

enum outcome compare_run(struct runner *runner, const struct plan *plan,
                         const struct compare_options *options, struct compare_result *compared,
                         struct result *last, struct error *error)
{
    struct arena *arena = runner->machine->arena;
    size_t count = compared->commands.count;
    int64_t now = clock_now();
    struct compare_run t = {.series = series_begin(runner, &options->series, error),
                            .plan = plan,
                            .options = options,
                            .compared = compared,
                            .repeats = arena_array(arena, count, sizeof(struct repeats)),
                            .order = arena_array(arena, count, sizeof(size_t)),
                            .random_state = {(unsigned short)getpid(), (unsigned short)(now >> 16),
                                             (unsigned short)now},
                            .rounds_wanted = options->series.runs};

    if (!t.repeats || !t.order)
        return outcome_of(ERROR_NO_MEMORY(error));
    runner_keep_events_open(runner, plan);
    compared->is_interleaved = !options->commands->setup && !options->commands->cleanup;

    enum outcome outcome = compared->is_interleaved ? run_rounds(&t, 0, count) : run_in_turn(&t);
    *last = series_end(&t.series);
    if (t.rounds && !arena->failed)
        finish(&t, outcome);
    return arena->failed ? outcome_of(ERROR_NO_MEMORY(error)) : outcome;
}
