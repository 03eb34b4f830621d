#include "translator/tools/cycles/pipeline.h"

#include "translator/tools/log.h"

_Static_assert(MAX_WAITS == UINT8_MAX + 1, "the indices of the waits wrap by themselves");

/* Returns the time at which the next run issues, after the stalls that have come due. */
static inline uint64_t catch_up(struct pipeline *p)
{
    for (; p->first_wait != p->next_wait && p->waits[p->first_wait].due <= p->issued;
         p->first_wait++)
        p->stalled = MAX(p->stalled, p->waits[p->first_wait].end - p->waits[p->first_wait].due);
    return p->issued + p->stalled;
}

/* Time belongs to a cause as far as it holds back the end of all work. */
static inline void finish_late(struct pipeline *p, uint64_t expected, uint64_t end, uint64_t *cause)
{
    uint64_t otherwise = MAX(p->finished, expected);

    p->finished = MAX(otherwise, end);
    *cause += p->finished - otherwise;
}

static inline void tell_of_code(struct pipeline *p, union trace_run run, unsigned step)
{
    if (UNLIKELY(p->tell != NULL))
        p->tell(p->context, trace_steps(run_trace(run)) + step, CODE_MARK);
}

static inline void wait_for_miss(struct pipeline *p, uint64_t now, uint64_t end)
{
    if (end <= now + TICKS_HIDDEN_LATENCY)
        return;
    end -= TICKS_HIDDEN_LATENCY;
    if (end > MAX(p->finished, now + TICKS_WINDOW - TICKS_HIDDEN_LATENCY)) {
        /* When all are in use, this miss takes the place of the one before it. */
        p->next_wait -= (uint8_t)(p->next_wait + 1) == p->first_wait;
        p->waits[p->next_wait++] =
            (struct wait){p->issued + TICKS_WINDOW - TICKS_HIDDEN_LATENCY, end};
    }
    finish_late(p, now, end, &p->costs.memory_ticks);
}

/* When the loads that the address was computed from have their data. */
static inline uint64_t address_time(struct pipeline *p, const uint64_t *run, unsigned index,
                                    uint64_t recent)
{
    const struct address_sources *sources =
        address_sources_of(&p->sources, &p->history, run, index, recent);
    int64_t position = history_position(&p->history, run + 1 + index);
    uint64_t time = 0;

    for (int i = 0; i < MAX_ADDRESS_SOURCES && sources->distances[i]; i++) {
        uint64_t address = *history_at(&p->history, position - sources->distances[i]);

        time = MAX(time, data_caches_arrival(&p->caches, address));
    }
    return time;
}

static SELDOM void miss(struct pipeline *p, const uint64_t *run_word, const uint64_t *address,
                        uint64_t recent)
{
    union trace_run run = run_at(run_word);
    unsigned index = (unsigned)(address - run_word - 1);
    enum access access = run_access(run, index);
    uint64_t now = catch_up(p), start = now;

    if (p->loaded > now && access != ACCESS_STORE)
        start = MAX(now, address_time(p, run_word, index, recent));

    uint64_t end = data_caches_access(&p->caches, *address, access, run.writes >> index & 1, now,
                                      start, &p->costs);

    if (access == ACCESS_LOAD || access == ACCESS_UPDATE)
        p->loaded = MAX(p->loaded, end);
    wait_for_miss(p, now, end);
    if (UNLIKELY(p->tell != NULL)) {
        const struct operation *op = operation_at_address(run, index);

        p->tell(p->context, trace_steps(run_trace(run)) + op->step,
                *address + (uint64_t)(int64_t)op->offset);
    }
}

/* The trace's number lies in the word so that it needs no shift. */
static inline size_t record_offset(union trace_run run)
{
    _Static_assert(sizeof(struct trace_record) == 1 << RUN_TRACE_SHIFT, "see union trace_run");
    return run.word & (KNOWN_TRACES - 1) << RUN_TRACE_SHIFT;
}

static inline struct trace_record *record_of(struct pipeline *p, const union trace_run *run)
{
    return (struct trace_record *)((char *)p->front_end.traces + record_offset(*run));
}

/* Returns the record, so that the caller need not keep it over the call. */
static SELDOM struct trace_record *fetch(struct pipeline *p, const union trace_run *run)
{
    uint64_t now = catch_up(p), ticks = front_end_fetch(&p->front_end, record_of(p, run));

    p->stalled += ticks;
    finish_late(p, now, now + ticks, &p->costs.memory_ticks);
    tell_of_code(p, *run, 0);
    return record_of(p, run);
}

/*
 * A branch that is hard to predict is taken to depend on the loads that are still under way. The
 * cost of a misprediction already has the wait for a load that hits.
 */
static void mispredict(struct pipeline *p, union trace_run run, unsigned step)
{
    uint64_t now = catch_up(p),
             resolved = MAX(now + TICKS_LOAD_LATENCY, p->loaded) - TICKS_LOAD_LATENCY;

    finish_late(p, now, resolved, &p->costs.memory_ticks);
    p->stalled = resolved + TICKS_MISPREDICT - p->issued;
    p->costs.mispredictions++;
    finish_late(p, resolved, resolved + TICKS_MISPREDICT, &p->costs.branch_ticks);
    tell_of_code(p, run, step);
}

/* The first time, a run is predicted to reach its trace's end. */
static SELDOM void predict_exit(struct pipeline *p, const union trace_run *run, struct path path)
{
    unsigned predicted = front_end_predict(&p->front_end, &record_of(p, run)->exit,
                                           record_offset(*run), run->exit, path);

    if (predicted != run->exit && (predicted || run->exit % 2))
        mispredict(p, *run, MIN(predicted / 2 - 1, run_step_count(*run) - 1));
}

static SELDOM void predict_target(struct pipeline *p, const union trace_run *run, uint64_t address,
                                  struct path path)
{
    struct choice *choice = &p->front_end.targets[run->trace % KNOWN_TRACES];
    unsigned target = (unsigned)(address * HASH_FACTOR >> 48) | 1;

    if (choice->steady != target && !front_end_is_sure(&p->front_end, choice, 0, target, path) &&
        front_end_predict(&p->front_end, choice, 0, target, path) != target)
        mispredict(p, *run, run_step_count(*run) - 1);
}

static SELDOM void end_round(struct pipeline *p, struct loop_head *head, uint64_t sum,
                             int64_t start)
{
    const struct round *round =
        loops_find(&p->loops, &p->history, (struct ended_round){head, sum, start});

    if (!round->extra_ticks)
        return;
    if (catch_up(p) >= p->finished && start < p->history.batch_position)
        p->spanning_round = *round;
    p->stalled += round->extra_ticks;
}

/* For the run that a backward branch has led to. Most rounds are like the one before. */
static inline __attribute__((always_inline)) void follow_loop(struct pipeline *p,
                                                              const uint64_t *run)
{
    struct ended_round ended =
        loops_arrive(&p->loops, run_at(run).trace, history_position(&p->history, run), p->run_sum);

    if (!ended.head)
        return;
    if (ended.head->known_sum != ended.sum || ended.start < p->history.batch_position ||
        (p->first_wait != p->next_wait && ended.head->extra_ticks))
        end_round(p, ended.head, ended.sum, ended.start);
    else
        p->stalled += ended.head->extra_ticks;
}

static void forget_traces(struct pipeline *p)
{
    if (p->generation) {
        memset(&p->history, 0, sizeof(p->history));
        memset(&p->loops, 0, offsetof(struct loops, links));
        memset(&p->sources, 0, sizeof(p->sources));
    }
    p->generation = cache.generation;
}

void pipeline_replay(struct pipeline *p, const uint64_t *words, const uint64_t *end)
{
    if (p->generation != cache.generation)
        forget_traces(p);

    struct path path = p->path;

    p->history.batch = words;
    if (p->has_gone_back)
        follow_loop(p, words);
    p->has_gone_back = false;
    /* This loop takes much of the model's time. It keeps so few values that none is spilled. */
    do {
        const union trace_run *run = (const union trace_run *)words++;

        for (unsigned writes = run->writes; writes > 1; writes >>= 1, words++)
            if (UNLIKELY(!data_caches_hit(&p->caches, *words, writes & 1)))
                miss(p, &run->word, words, path.recent);

        struct trace_record *record = record_of(p, run);

        if (UNLIKELY(!front_end_holds(&p->front_end, record)))
            record = fetch(p, run);
        p->issued += run->ticks;
        if (record->exit.steady != run->exit &&
            UNLIKELY(!front_end_is_sure(&p->front_end, &record->exit, record_offset(*run),
                                        run->exit, path)))
            predict_exit(p, run, path);
        path = path_after(path, *run);
        p->run_sum += run->word;
        if (!UNLIKELY(run->has_target || run->goes_back))
            continue;
        if (run->has_target)
            predict_target(p, run, *words++, path);
        if (run->goes_back && words < end)
            follow_loop(p, words);
        else
            p->has_gone_back = run->goes_back;
    } while (words < end);
    history_end_batch(&p->history, end);
    p->path = path;
}

uint64_t pipeline_time(struct pipeline *p)
{
    uint64_t now = catch_up(p);

    return MAX(now, p->finished);
}

void pipeline_stream(struct pipeline *p, uint64_t address, bool is_store)
{
    if (data_caches_hit(&p->caches, address, is_store))
        return;

    uint64_t now = catch_up(p);

    wait_for_miss(p, now,
                  data_caches_access(&p->caches, address, is_store ? ACCESS_STORE : ACCESS_LOAD,
                                     is_store, now, now, &p->costs));
}

void pipeline_drain(struct pipeline *p)
{
    p->stalled = pipeline_time(p) - p->issued;
}
