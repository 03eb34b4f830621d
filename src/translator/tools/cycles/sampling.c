#include "translator/tools/cycles/sampling.h"

/* These are in work. A longer sample is less affected by the gap before it. */
enum { SHORTEST_SAMPLE = 4096, SAMPLES_IN_GAP = 40, WARM_UPS_IN_SAMPLE = 4 };
enum { SHORTEST_GAP = 3 * SHORTEST_SAMPLE, LONGEST_GAP = 64 * SHORTEST_SAMPLE };

/* What can hide in a gap is limited, as it is only so small a part of the time so far. */
enum { GAPS_IN_PROCESS = 2048, GAPS_IN_THREAD = 512, HIGHEST_USUAL_RATE = 8 };

_Static_assert(SIM_CYCLES_BEFORE_SAMPLES / GAPS_IN_PROCESS < SHORTEST_GAP, "hwcount relies on it");

/* Rates and averages are in fixed point. */
enum { ONE = 1 << 16, TICK = ONE / TICKS_PER_CYCLE, SAMPLES_AVERAGED = 64 };

static int64_t cycles_of_process;

/* The cache of code and the predictor stand still in a gap, so much code would seem colder. */
static bool has_much_code(const struct sampler *s)
{
    return s->fetch_rate >= ONE / 64;
}

/* A fight over a line has to be timed, and untimed.c could take a wide address for a run. */
static bool may_leave_gap(const struct sampler *s, const struct pipeline *p)
{
    return !has_much_code(s) && !p->caches.contention.has_lost && !p->has_wide_address;
}

/*
 * Where the rate r changes by d between samples, a gap g adds a variance of (g d)^2 / 4. With gaps
 * of T r / (2^18 d^2) after a time T, those come to a standard error of 0.07% of the whole time.
 */
static int64_t choose_gap(struct sampler *s)
{
    int64_t cycles = MIN(__atomic_load_n(&cycles_of_process, __ATOMIC_RELAXED), INT64_C(1) << 44);
    int64_t gap = (cycles >> 18) * s->rate / (s->squared_change + 1);

    gap = MIN(MIN(gap, LONGEST_GAP), MIN(cycles / GAPS_IN_PROCESS, s->own_cycles / GAPS_IN_THREAD));
    /* The phase that a very slow sample has found may end at once. */
    gap = MIN(gap, gap * HIGHEST_USUAL_RATE * ONE / (s->rate + 1));
    if (gap < SHORTEST_GAP)
        return 0;
    /* With gaps of one length, the samples could keep step with a loop. */
    s->random = s->random * 1664525 + 1013904223;
    return gap / 2 + gap * (s->random >> 16) / (1 << 16);
}

static void begin_sample(struct sampler *s, struct pipeline *p)
{
    s->phase = PHASE_SAMPLE;
    s->timed_words_left = s->sample_words;
    /* A fight over a line begins at a known place, and says nothing of the gap before it. */
    s->gap_work = p->caches.contention.has_lost ? 0 : s->work;
    s->work = s->ticks = 0;
    p->fetch_ticks = 0;
    p->caches.contention.has_lost = false;
}

static void move_average(int64_t *average, int64_t value)
{
    *average += (value - *average) / SAMPLES_AVERAGED;
}

static void end_sample(struct sampler *s, struct pipeline *p)
{
    int64_t words = s->sample_words - s->timed_words_left;
    int64_t change = s->ticks * TICK / s->work - s->rate;

    s->rate += change;
    s->owed += change * s->gap_work / 2;

    int64_t cycles = s->rate * (s->gap_work + s->work) / ONE;

    s->own_cycles += cycles;
    __atomic_add_fetch(&cycles_of_process, cycles, __ATOMIC_RELAXED);

    /* If this sample's own change shortened the gap, an unusual one would count for too little. */
    int64_t gap = may_leave_gap(s, p) ? choose_gap(s) : 0;

    move_average(&s->squared_change, change * change / ONE);
    move_average(&s->fetch_rate, (int64_t)p->fetch_ticks * TICK / s->work);
    move_average(&s->word_work, (s->work - words) * ONE / words);
    s->sample_words = MAX(SHORTEST_SAMPLE, gap / SAMPLES_IN_GAP) * ONE / (ONE + s->word_work);
    s->work = 0;
    s->phase = PHASE_UNTIMED;
    s->untimed_left = (struct allowance){gap, gap};
    if (!gap)
        begin_sample(s, p);
}

static void end_phase_if_due(struct sampler *s, struct pipeline *p)
{
    switch (s->phase) {
    case PHASE_SAMPLE:
        if (s->timed_words_left <= 0)
            end_sample(s, p);
        break;
    case PHASE_UNTIMED:
        if (p->caches.contention.has_lost) {
            begin_sample(s, p);
        } else if (s->untimed_left.work <= 0 || s->untimed_left.extra_work <= 0) {
            s->phase = PHASE_WARM_UP;
            s->timed_words_left = s->sample_words / WARM_UPS_IN_SAMPLE;
        }
        break;
    case PHASE_WARM_UP:
        if (s->timed_words_left <= 0)
            begin_sample(s, p);
        break;
    }
}

/* Moves `*words` on to the end of the phase or of the batch, and returns the work. */
static int64_t replay_in_phase(struct sampler *s, struct pipeline *p, const uint64_t **words,
                               const uint64_t *end)
{
    const uint64_t *first = *words;
    int64_t first_work = pipeline_work(p), extra_work = 0;

    if (s->phase == PHASE_UNTIMED) {
        extra_work = s->untimed_left.extra_work;
        *words = untimed_replay(p, first, end, &s->untimed_left);
        extra_work -= s->untimed_left.extra_work;
    } else {
        p->extra_work = 0;
        *words = pipeline_replay(p, first, first + MIN(end - first, s->timed_words_left));
        s->timed_words_left -= *words - first;
        extra_work = p->extra_work;
    }
    return pipeline_work(p) - first_work + extra_work;
}

/* Returns the ticks for so much more of a gap. The next sample corrects them. */
static int64_t estimate(struct sampler *s, int64_t work)
{
    s->owed += s->rate * work;

    int64_t ticks = MAX(s->owed, 0) / TICK;

    s->owed -= ticks * TICK;
    return ticks;
}

int64_t sampler_replay(struct sampler *s, struct pipeline *p, const uint64_t *words,
                       const uint64_t *end)
{
    int64_t added = 0;

    while (words < end) {
        const struct costs before = p->costs;
        uint64_t start = pipeline_time(p);
        int64_t work = replay_in_phase(s, p, &words, end);
        int64_t ticks = (int64_t)(pipeline_time(p) - start);

        if (s->phase == PHASE_SAMPLE) {
            s->ticks += ticks;
        } else {
            added += estimate(s, work) - ticks;
            /* The core's part is what these leave of the time, and must not become negative. */
            p->costs.branch_ticks = before.branch_ticks;
            p->costs.memory_ticks = before.memory_ticks;
        }
        s->work += work;
        end_phase_if_due(s, p);
    }
    return added;
}
