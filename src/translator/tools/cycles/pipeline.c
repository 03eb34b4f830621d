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

static inline void tell_of_code(struct pipeline *p, struct trace_run run, unsigned step)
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

static SELDOM void wait_for_lost_line(struct pipeline *p, uint64_t now)
{
    uint64_t end = p->caches.contention.resumes_at;

    p->stalled = end - p->issued;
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
        uint64_t word = *history_at(&p->history, position - sources->distances[i]);

        time = MAX(time, data_caches_arrival(&p->caches, logged_address(word)));
    }
    return time;
}

static SELDOM void miss(struct pipeline *p, const uint64_t *run_word, unsigned index,
                        uint64_t recent)
{
    struct trace_run run = run_at(run_word);
    uint64_t address = logged_address(run_word[1 + index]);
    enum access access = trace_access(run_trace(run), index);
    uint64_t now = catch_up(p), start = now;

    p->has_wide_address |= address_is_wide(address);
    if (p->loaded > now && access != ACCESS_STORE)
        start = MAX(now, address_time(p, run_word, index, recent));

    uint64_t end = data_caches_access(&p->caches, pipeline_address(p, run, index, address), access,
                                      now, start, &p->costs);

    if (access == ACCESS_LOAD || access == ACCESS_UPDATE)
        p->loaded = MAX(p->loaded, end);
    wait_for_miss(p, now, end);
    if (RARE(now < p->caches.contention.resumes_at))
        wait_for_lost_line(p, now);
    if (UNLIKELY(p->tell != NULL)) {
        const struct operation *op = operation_at_address(run, index);

        p->tell(p->context, trace_steps(run_trace(run)) + op->step,
                address + (uint64_t)(int64_t)op->offset);
    }
}

/* It takes one shift, where an index would take two. */
static inline size_t record_offset(struct trace_run run)
{
    return run.word / ((1 << RUN_TRACE_SHIFT) / sizeof(struct trace_record)) &
           (KNOWN_TRACES - 1) * sizeof(struct trace_record);
}

static inline struct trace_record *record_of(struct pipeline *p, struct trace_run run)
{
    return (struct trace_record *)((char *)p->front_end.traces + record_offset(run));
}

static inline struct choice *targets_of(struct pipeline *p, struct trace_run run)
{
    return &p->front_end.targets[run_trace_index(run) % KNOWN_TRACES];
}

/* For a run whose ticks are already in `issued`. Returns whether its exit needs a prediction. */
static SELDOM bool fetch(struct pipeline *p, struct trace_run run)
{
    struct trace_record *record = record_of(p, run);

    p->issued -= run_ticks(run);

    uint64_t now = catch_up(p), ticks = front_end_fetch(&p->front_end, record);

    p->stalled += ticks;
    p->fetch_ticks += ticks;
    finish_late(p, now, now + ticks, &p->costs.memory_ticks);
    tell_of_code(p, run, 0);
    p->issued += run_ticks(run);
    return !choice_is_steady(&record->exit, exit_outcome(run));
}

/*
 * A branch that is hard to predict is taken to depend on the loads that are still under way. The
 * cost of a misprediction already has the wait for a load that hits.
 */
static void mispredict(struct pipeline *p, struct trace_run run, unsigned step)
{
    uint64_t now = catch_up(p),
             resolved = MAX(now + TICKS_LOAD_LATENCY, p->loaded) - TICKS_LOAD_LATENCY;

    finish_late(p, now, resolved, &p->costs.memory_ticks);
    p->stalled = resolved + TICKS_MISPREDICT - p->issued;
    p->costs.mispredictions++;
    finish_late(p, resolved, resolved + TICKS_MISPREDICT, &p->costs.branch_ticks);
    tell_of_code(p, run, step);
}

/*
 * The first time, a run is predicted to reach its trace's end. One that goes on past the predicted
 * exit needs another prediction, for the branches after that.
 */
static SELDOM void predict_exit(struct pipeline *p, struct trace_run run, struct path path)
{
    unsigned predicted = front_end_predict(&p->front_end, &record_of(p, run)->exit,
                                           record_offset(run), exit_outcome(run), path);

    for (unsigned passed = 0; predicted != run_exit(run) && (predicted || run_exit(run) % 2);) {
        mispredict(p, run, MIN(predicted / 2 - 1, run_step_count(run) - 1));
        if (predicted % 2 == 0 || predicted / 2 >= run_step_count(run) || predicted <= passed)
            return;
        passed = predicted;
        predicted = front_end_predict_again(
            &p->front_end, record_offset(run) + passed * sizeof(p->front_end.traces),
            exit_outcome(run), path);
    }
}

static SELDOM void predict_target(struct pipeline *p, struct trace_run run, uint64_t address,
                                  struct path path)
{
    struct outcome outcome = target_outcome(address);

    if (front_end_predict(&p->front_end, targets_of(p, run), 0, outcome, path) != outcome.guess)
        mispredict(p, run, run_step_count(run) - 1);
}

static SELDOM void end_round(struct pipeline *p, uint64_t sum, int64_t start, int64_t end)
{
    const struct round *round =
        loops_find(&p->loops, &p->history, (struct ended_round){sum, start, end});

    if (!round->extra_ticks)
        return;
    if (catch_up(p) >= p->finished && start < p->history.batch_position)
        p->spanning_round = *round;
    p->stalled += round->extra_ticks;
}

static SELDOM void stall(struct pipeline *p, uint64_t ticks)
{
    catch_up(p);
    p->stalled += ticks;
}

/* What the replay of a batch keeps in registers. It takes much of the model's time. */
struct replay {
    const uint64_t *words, *end;
    struct path path;
    uint64_t issued, run_sum;
    struct trace_run last;
};

/* For a call of any function above. */
static inline struct pipeline *synced(struct pipeline *p, const struct replay *r)
{
    p->issued = r->issued;
    return p;
}

/* For the run that a backward branch has led to. */
static ALWAYS_INLINE void follow_loop(struct pipeline *p, const struct replay *r)
{
    struct ended_round ended;

    if (!loops_arrive(&p->loops, run_at(r->words), history_position(&p->history, r->words),
                      r->run_sum, &ended))
        return;

    const struct round *round = loops_first_slot(&p->loops, ended.sum);

    if (RARE(!round_is_known(round, ended.sum) || ended.start < p->history.batch_position))
        end_round(synced(p, r), ended.sum, ended.start, ended.end);
    else if (RARE(p->first_wait != p->next_wait && round->extra_ticks))
        stall(synced(p, r), round->extra_ticks);
    else
        p->stalled += round->extra_ticks;
}

static ALWAYS_INLINE void use_target(struct pipeline *p, struct replay *r)
{
    struct choice *choice = targets_of(p, r->last);
    uint64_t address = *r->words++;

    if (!choice_is_steady(choice, target_outcome(address)) &&
        RARE(!front_end_is_sure(&p->front_end, choice, 0, target_outcome(address), r->path)))
        predict_target(synced(p, r), r->last, address, r->path);
}

static ALWAYS_INLINE void use_address(struct pipeline *p, const struct replay *r, unsigned index)
{
    if (RARE(!data_caches_hit(&p->caches, r->words[1 + index])))
        miss(synced(p, r), r->words, index, r->path.recent);
}

/* Goes on after the run's addresses. Returns whether the next run can follow at once. */
static ALWAYS_INLINE bool finish_run(struct pipeline *p, struct replay *r, unsigned address_count)
{
    struct trace_run run = run_at(r->words);
    struct trace_record *record = record_of(p, run);

    r->issued += run_ticks(run);
    if (UNLIKELY(!choice_is_steady(&record->exit, exit_outcome(run))) &&
        (!RARE(!record->is_near) || fetch(synced(p, r), run)) &&
        RARE(!front_end_is_sure(&p->front_end, &record->exit, record_offset(run), exit_outcome(run),
                                r->path)))
        predict_exit(synced(p, r), run, r->path);
    r->path = path_after(r->path, run);
    r->run_sum += run.word;
    r->words += 1 + address_count;
    r->last = run;
    return !RARE(r->words >= r->end) &&
           !UNLIKELY(run.word & (RUN_HAS_TARGET | RUN_GOES_BACK | RUN_IS_SLOW));
}

/*
 * Each usual count of addresses has its own copy of the rest. With one copy the host would have to
 * load a run's word before it could find the next.
 */
static ALWAYS_INLINE bool replay_run(struct pipeline *p, struct replay *r)
{
    unsigned count = run_address_count(run_at(r->words));

#define FINISH_OR_USE_ADDRESS(index)                                                               \
    if (count == (index))                                                                          \
        return finish_run(p, r, index);                                                            \
    use_address(p, r, index)

    FINISH_OR_USE_ADDRESS(0);
    FINISH_OR_USE_ADDRESS(1);
    FINISH_OR_USE_ADDRESS(2);
    FINISH_OR_USE_ADDRESS(3);
    FINISH_OR_USE_ADDRESS(4);
    FINISH_OR_USE_ADDRESS(5);
    FINISH_OR_USE_ADDRESS(6);
    for (unsigned i = 7; i < count; i++)
        use_address(p, r, i);
    return finish_run(p, r, count);
}

static void forget_traces(struct pipeline *p)
{
    if (p->generation) {
        memset(p->history.earlier, 0, sizeof(p->history.earlier));
        memset(&p->loops, 0, offsetof(struct loops, links));
        memset(&p->sources, 0, sizeof(p->sources));
    }
    p->generation = cache.generation;
}

const uint64_t *pipeline_replay(struct pipeline *p, const uint64_t *words, const uint64_t *end)
{
    if (p->generation != cache.generation)
        forget_traces(p);

    struct replay r = {words,     end,        p->path,
                       p->issued, p->run_sum, {p->has_gone_back ? RUN_GOES_BACK : 0}};

    p->history.batch = words;
    do {
        if (r.last.word & RUN_GOES_BACK)
            follow_loop(p, &r);
        while (replay_run(p, &r))
            continue;
        if (r.last.word & RUN_HAS_TARGET)
            use_target(p, &r);
        p->extra_work += run_extra_work(r.last);
    } while (r.words < end);
    history_end_batch(&p->history, r.words);
    p->path = r.path;
    p->issued = r.issued;
    p->run_sum = r.run_sum;
    p->has_gone_back = r.last.word & RUN_GOES_BACK;
    return r.words;
}

uint64_t pipeline_time(struct pipeline *p)
{
    uint64_t now = catch_up(p);

    return MAX(now, p->finished);
}

void pipeline_stream(struct pipeline *p, uint64_t address, bool is_store)
{
    if (data_caches_hit(&p->caches, word_for_address(address, is_store)))
        return;

    uint64_t now = catch_up(p);

    wait_for_miss(p, now,
                  data_caches_access(&p->caches, address, is_store ? ACCESS_STORE : ACCESS_LOAD,
                                     now, now, &p->costs));
}

void pipeline_drain(struct pipeline *p)
{
    p->stalled = pipeline_time(p) - p->issued;
}
