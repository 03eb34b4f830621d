/*
 * The host would often mispredict how many addresses a run has. So this reads the log as a plain
 * list of addresses. The word of a run, or a branch's target, misses once and is then made to hit.
 */
#include "translator/tools/cycles/untimed.h"

/* A wide address can have any bits, and so pass this too. */
static inline bool may_be_run(uint64_t word)
{
    return (word & RUN_MARK_MASK) == RUN_MARK && address_is_wide(logged_address(word)) &&
           run_trace_index(run_at(&word)) < cache.trace_count;
}

/* The host could not predict the tests of may_be_run() if they came first. */
static inline bool is_slow_run(uint64_t word)
{
    return (word & (RUN_MARK_MASK | RUN_IS_SLOW)) == (RUN_MARK | RUN_IS_SLOW) && may_be_run(word);
}

static bool is_run(uint64_t word)
{
    struct trace_run run = {word};

    return may_be_run(word) && run_step_count(run) <= run_trace(run)->step_count &&
           word == operations_run(run_trace(run), run_step_count(run), run_exit(run) % 2);
}

/* Returns the first word that does not hit, or `end`. */
static ALWAYS_INLINE const uint64_t *find_miss(const struct data_caches *caches,
                                               const uint64_t *words, const uint64_t *end)
{
    enum { UNROLLED = 16 };

    for (; end - words >= UNROLLED; words += UNROLLED) {
#pragma GCC unroll 16
        for (int i = 0; i < UNROLLED; i++)
            if (RARE(!data_caches_hit(caches, words[i])))
                return words + i;
    }
    while (words < end && data_caches_hit(caches, *words))
        words++;
    return words;
}

static inline bool has_address_at(const uint64_t *run_word, const uint64_t *word)
{
    struct trace_run run = run_at(run_word);

    return (size_t)(word - run_word - 1) < run_address_count(run) && may_be_run(run.word);
}

/* Returns the run of which `word` is an address, or NULL. */
static ALWAYS_INLINE const uint64_t *run_with(const uint64_t *word, const uint64_t *first)
{
    enum { USUAL_ADDRESSES = 5 };

    /* A loop would often be mispredicted. */
    if (!RARE(word - first < USUAL_ADDRESSES)) {
        ptrdiff_t back = USUAL_ADDRESSES;

#pragma GCC unroll 4
        for (ptrdiff_t i = USUAL_ADDRESSES - 1; i > 0; i--)
            back = EVEN_CHANCE((int64_t)word[-i] >= INT64_C(1) << RUN_TICKS_SHIFT) ? i : back;
        if (LIKELY(has_address_at(word - back, word)))
            return word - back;
    }
    for (const uint64_t *run_word = word; run_word-- > first;)
        if (may_be_run(*run_word))
            return has_address_at(run_word, word) ? run_word : NULL;
    return NULL;
}

static ALWAYS_INLINE void miss(struct pipeline *p, const uint64_t *word)
{
    const uint64_t *run_word = run_with(word, p->history.batch);

    /* It is then the word of a run, or the target of a branch. */
    if (RARE(!run_word)) {
        data_caches_let_pass(&p->caches, *word);
        return;
    }

    struct trace_run run = run_at(run_word);
    unsigned index = (unsigned)(word - run_word - 1);

    data_caches_touch(&p->caches, pipeline_address(p, run, index, logged_address(*word)),
                      trace_access(run_trace(run), index),
                      p->issued + p->stalled + TICKS_PER_CYCLE * (word - p->history.batch),
                      &p->costs);
}

/*
 * Takes from `*left` an estimate of run_extra_work() for the batch, and returns where that runs
 * out. It looks at one word in each 128, at a place that keeps step with no loop.
 */
static const uint64_t *spend_extra_work(const struct run_history *history, const uint64_t *end,
                                        int64_t *left)
{
    enum { BLOCK = 128 };
    int64_t first = history->batch_position, count = end - history->batch;

    for (int64_t block = first & -BLOCK; block < first + count; block += BLOCK) {
        int64_t i = block + (int64_t)slot_of((uint64_t)block / BLOCK, BLOCK) - first;

        if (i < 0 || i >= count || LIKELY(!is_slow_run(history->batch[i])))
            continue;
        *left -= run_extra_work(run_at(&history->batch[i])) * BLOCK;
        if (*left <= 0)
            return history->batch + i + 1;
    }
    return end;
}

const uint64_t *untimed_replay(struct pipeline *p, const uint64_t *words, const uint64_t *end,
                               struct allowance *left)
{
    const uint64_t *first = p->history.batch = words;
    int64_t last_work = pipeline_work(p) + left->work, extra_work = left->extra_work;
    const uint64_t *stop =
        spend_extra_work(&p->history, first + MIN(end - first, left->work), &extra_work);
    const uint64_t *spent_until = stop;

    /* No miss is left under way, so the clock moves on only with the words. */
    pipeline_drain(p);
    while ((words = find_miss(&p->caches, words, stop)) < end) {
        if (RARE(words >= stop)) {
            if (is_run(*words))
                break;
            stop = words + 1;
            continue;
        }
        miss(p, words++);
        /* The history's position is still that of `first`. */
        stop = MIN(stop, first + (last_work - pipeline_work(p)));
        if (RARE(p->caches.contention.has_lost))
            stop = words;
    }
    if (words == spent_until)
        left->extra_work = extra_work;
    else
        spend_extra_work(&p->history, words, &left->extra_work);
    history_end_batch(&p->history, words);
    p->issued += TICKS_PER_CYCLE * (words - first);
    p->has_gone_back = false;
    left->work = last_work - pipeline_work(p);
    return words;
}
