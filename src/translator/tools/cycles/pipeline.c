#include "translator/tools/cycles/pipeline.h"

_Static_assert(TICKS_WINDOW / WINDOW_GRAIN + 3 < WINDOW_RING, "the ring must span the window");

#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(condition, 0)

INLINE uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Time belongs to a cause as far as it holds back the end of all work. */
INLINE void finish_late(struct pipeline *p, struct clocks *c, uint64_t expected, uint64_t end,
                        uint64_t *cause)
{
    uint64_t otherwise = later(c->finished, expected);

    c->finished = later(otherwise, end);
    *cause += c->finished - otherwise;
    p->has_news = true;
}

/* Returns when the access is over, if its address is known at `start`. */
INLINE uint64_t use_memory(struct pipeline *p, struct clocks *c, uint64_t address, enum access kind,
                           uint64_t start, bool shares_lines)
{
    uint64_t number = address / LINE_SIZE, end;
    struct line *line = &p->caches.lines[*data_caches_hint(&p->caches, number)];
    uint64_t if_hit = kind == ACCESS_STORE ? start : start + TICKS_LOAD_LATENCY;
    bool is_write = kind == ACCESS_STORE || kind == ACCESS_UPDATE;

    if (shares_lines &&
        UNLIKELY(sharing_access(&data_caches_sharers, p->sharer_bit, number, is_write))) {
        end = data_caches_take_line(&p->caches, address, kind, c->now, start, &p->costs);
    } else if (UNLIKELY((is_write ? line->written_number : line->number) != number)) {
        end = data_caches_access(&p->caches, address, kind, c->now, start, &p->costs);
    } else {
        line->last_use = c->now;
        return kind == ACCESS_STORE ? start : later(if_hit, line->arrival);
    }
    finish_late(p, c, if_hit, end, &p->costs.memory_ticks);
    return end;
}

INLINE size_t store_slot(uint64_t address)
{
    return address / sizeof(uint32_t) % FORWARDED_STORES;
}

INLINE uint64_t start_of(const struct pipeline *p, const struct clocks *c,
                         const struct operation *op)
{
    return later(c->now, later(p->ready[op->source], p->ready[op->other_source]));
}

INLINE void load(struct pipeline *p, struct clocks *c, const struct operation *op, uint64_t address,
                 enum access kind, bool shares_lines)
{
    uint64_t end = use_memory(p, c, address, kind, start_of(p, c, op), shares_lines);
    size_t slot = store_slot(address);

    if (p->stores[slot].address == address)
        end = later(end, p->stores[slot].ready);
    p->ready[op->result] = end;
    c->finished = later(c->finished, end);
}

INLINE void forward(struct pipeline *p, const struct operation *op, uint64_t address)
{
    size_t slot = store_slot(address);

    p->stores[slot].address = address;
    p->stores[slot].ready = p->ready[op->source] + TICKS_FORWARD_LATENCY;
}

/* Returns the new `issued`. Each block fills in the next grain too, so few leave any out. */
INLINE uint64_t pass_grains(struct pipeline *p, uint64_t ticks)
{
    uint64_t first = p->issued / WINDOW_GRAIN;

    p->issued += ticks;
    if (UNLIKELY(ticks > WINDOW_GRAIN))
        for (uint64_t i = 1; i <= MIN(ticks / WINDOW_GRAIN + 1, WINDOW_RING - 1); i++)
            p->window[(first + i) % WINDOW_RING] = p->window[first % WINDOW_RING];
    return p->issued;
}

/* The instructions before the branch in its block were issued before it. */
INLINE void mispredict(struct pipeline *p, struct clocks *c, const struct operation *op)
{
    uint64_t resolved = later(c->now + c->pending, start_of(p, c, op));

    c->now = resolved + TICKS_MISPREDICT;
    pass_grains(p, c->pending);
    c->pending = 0;
    p->costs.mispredictions++;
    finish_late(p, c, resolved, c->now, &p->costs.branch_ticks);
}

/* The next block waits for those that are more than a window's worth of instructions before it. */
INLINE void end_block(struct pipeline *p, struct clocks *c, uint64_t more_ticks)
{
    uint64_t issued = pass_grains(p, c->pending);
    uint64_t oldest = (issued - TICKS_WINDOW - WINDOW_GRAIN / 2) / WINDOW_GRAIN;

    c->now = later(c->now + c->pending + more_ticks, p->window[oldest % WINDOW_RING]);
    c->pending = 0;
    c->finished = later(c->finished, c->now);
    p->window[issued / WINDOW_GRAIN % WINDOW_RING] = c->finished;
    p->window[(issued / WINDOW_GRAIN + 1) % WINDOW_RING] = c->finished;
}

INLINE void take(struct pipeline *p, struct clocks *c, struct branch *branch)
{
    end_block(p, c, TICKS_TAKEN_BRANCH);
    if (UNLIKELY(!front_end_holds(&p->front_end, branch))) {
        uint64_t expected = c->now;

        c->now += front_end_fetch(&p->front_end, branch);
        finish_late(p, c, expected, c->now, &p->costs.memory_ticks);
    }
    front_end_note_taken(&p->front_end, branch);
}

INLINE struct branch *issue_branch(struct pipeline *p, struct clocks *c, const struct operation *op)
{
    c->pending += op->issue_ticks;
    return &p->front_end.branches[op->branch];
}

INLINE void decide(struct pipeline *p, struct clocks *c, const struct operation *op, bool is_taken)
{
    struct branch *branch = issue_branch(p, c, op);

    if (!branch_stays_steady(branch, is_taken) &&
        front_end_misses_direction(&p->front_end, branch, is_taken))
        mispredict(p, c, op);
    if (is_taken)
        take(p, c, branch);
}

/* For the branch at which a run left its trace. */
INLINE void turn(struct pipeline *p, struct clocks *c, const struct operation *op)
{
    if (op->kind == OPERATION_TAKEN)
        decide(p, c, op, false);
    else
        decide(p, c, op, true);
}

INLINE const uint64_t *execute_rare(struct pipeline *p, struct clocks *c,
                                    const struct operation *op, const uint64_t *words,
                                    bool shares_lines)
{
    if (op->kind == OPERATION_TAKEN) {
        decide(p, c, op, true);
    } else if (op->kind == OPERATION_ISSUE) {
        c->pending += op->issue_ticks;
    } else if (op->kind == OPERATION_INDIRECT) {
        struct branch *branch = issue_branch(p, c, op);

        if (front_end_misses_target(&p->front_end, branch, *words++))
            mispredict(p, c, op);
        take(p, c, branch);
    } else if (op->kind == OPERATION_UPDATE) {
        p->updated_address = *words;
        load(p, c, op, *words++, ACCESS_UPDATE, shares_lines);
    } else if (op->kind == OPERATION_STORE_BACK) {
        forward(p, op, p->updated_address);
    } else {
        use_memory(p, c, *words++, ACCESS_PREFETCH, start_of(p, c, op), shares_lines);
    }
    return words;
}

/* Returns the word after any that it takes. The kinds are tried in the order of their frequency. */
INLINE const uint64_t *execute(struct pipeline *p, struct clocks *c, const struct operation *op,
                               const uint64_t *words, bool shares_lines)
{
    if (op->kind == OPERATION_COMPUTE) {
        uint64_t done = start_of(p, c, op) + op->half_cycles * (uint64_t)(TICKS_PER_CYCLE / 2);

        p->ready[op->result] = done;
        c->finished = later(c->finished, done);
    } else if (op->kind == OPERATION_LOAD) {
        load(p, c, op, *words++, ACCESS_LOAD, shares_lines);
    } else if (op->kind == OPERATION_NOT_TAKEN) {
        decide(p, c, op, false);
    } else if (op->kind == OPERATION_STORE) {
        forward(p, op, *words);
        use_memory(p, c, *words++, ACCESS_STORE, c->now, shares_lines);
    } else if (op->kind == OPERATION_JUMP) {
        take(p, c, issue_branch(p, c, op));
    } else {
        return execute_rare(p, c, op, words, shares_lines);
    }
    return words;
}

INLINE void replay(struct pipeline *p, const uint64_t *words, const uint64_t *end,
                   bool shares_lines)
{
    struct clocks clocks = p->clocks;

    while (words < end) {
        const struct trace_run *run = (const struct trace_run *)words++;
        const struct operation *op = operations + run->first;

        for (const struct operation *last = op + run->operation_count - run->is_turned; op < last;
             op++)
            words = execute(p, &clocks, op, words, shares_lines);
        if (run->is_turned)
            turn(p, &clocks, op);
    }
    p->clocks = clocks;
}

void pipeline_replay(struct pipeline *p, const uint64_t *words, const uint64_t *end)
{
    if (sharing_has_threads)
        replay(p, words, end, true);
    else
        replay(p, words, end, false);
}

void pipeline_replay_by_operation(struct pipeline *p, const uint64_t *words, const uint64_t *end,
                                  uint64_t *ticks, news_function *tell, void *context)
{
    struct clocks clocks = p->clocks;
    bool has_threads = sharing_has_threads;

    while (words < end) {
        struct trace_run run = trace_run_of(*words++);

        for (uint32_t i = run.first, last = i + run.operation_count - 1; i <= last; i++) {
            uint64_t before = clocks.finished;

            if (i == last && run.is_turned)
                turn(p, &clocks, &operations[i]);
            else
                words = execute(p, &clocks, &operations[i], words, has_threads);
            if (UNLIKELY(p->has_news)) {
                before += p->costs.branch_ticks + p->costs.memory_ticks;
                p->has_news = false;
                tell(context, run, &operations[i]);
            }
            if (!has_threads)
                ticks[i] += clocks.finished - before;
            else if (clocks.finished != before)
                __atomic_add_fetch(&ticks[i], clocks.finished - before, __ATOMIC_RELAXED);
        }
    }
    p->clocks = clocks;
}

const uint64_t *pipeline_replay_one(struct pipeline *p, const struct operation *op, bool is_turned,
                                    const uint64_t *words)
{
    if (!is_turned)
        return execute(p, &p->clocks, op, words, sharing_has_threads);
    turn(p, &p->clocks, op);
    return words;
}

void pipeline_stream(struct pipeline *p, uint64_t address, bool is_store)
{
    struct clocks *c = &p->clocks;
    uint64_t done = use_memory(p, c, address, is_store ? ACCESS_STORE : ACCESS_LOAD, c->now,
                               sharing_has_threads);

    c->finished = later(c->finished, done);
}

void pipeline_delay(struct pipeline *p, uint64_t ticks)
{
    p->clocks.pending += ticks;
    end_block(p, &p->clocks, 0);
}

void pipeline_drain(struct pipeline *p)
{
    end_block(p, &p->clocks, 0);
    p->clocks.now = p->clocks.finished;
}
