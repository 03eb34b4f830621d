#include "translator/tools/cycles/pipeline.h"

#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(condition, 0)

INLINE uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Time belongs to a cause as far as it holds back the end of all work. */
INLINE void finish_late(struct clocks *c, uint64_t expected, uint64_t end, uint64_t *cause)
{
    uint64_t otherwise = later(c->finished, expected);

    c->finished = later(otherwise, end);
    *cause += c->finished - otherwise;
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
    finish_late(c, if_hit, end, &p->costs.memory_ticks);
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

/* The instructions before the branch in its block were issued before it. */
INLINE void mispredict(struct pipeline *p, struct clocks *c, const struct operation *op)
{
    uint64_t resolved = later(c->now + c->issued - p->block_start, start_of(p, c, op));

    p->block_start = c->issued;
    c->now = resolved + TICKS_MISPREDICT;
    p->costs.mispredictions++;
    finish_late(c, resolved, c->now, &p->costs.branch_ticks);
}

/* The next block waits for those that are more than a window's worth of instructions before it. */
INLINE void end_block(struct pipeline *p, struct clocks *c, uint64_t more_ticks)
{
    uint64_t limit = c->issued - TICKS_WINDOW;
    uint8_t oldest = p->oldest, newest = ++p->newest;

    c->now += c->issued - p->block_start + more_ticks;
    p->block_start = c->issued;
    p->blocks[newest].issued = c->issued;
    oldest += (int64_t)(p->blocks[(uint8_t)(oldest + 1)].issued - limit) <= 0;
    oldest += (int64_t)(p->blocks[(uint8_t)(oldest + 1)].issued - limit) <= 0;
    oldest += (uint8_t)(newest + 1) == oldest;
    p->oldest = oldest;
    c->now = later(c->now, p->blocks[oldest].finished);
    p->blocks[newest].finished = c->finished = later(c->finished, c->now);
}

INLINE void take(struct pipeline *p, struct clocks *c, struct branch *branch)
{
    end_block(p, c, TICKS_TAKEN_BRANCH);
    if (UNLIKELY(!front_end_holds(&p->front_end, branch))) {
        uint64_t expected = c->now;

        c->now += front_end_fetch(&p->front_end, branch);
        finish_late(c, expected, c->now, &p->costs.memory_ticks);
    }
    front_end_note_taken(&p->front_end, branch);
}

/* Returns the word after any that it takes. */
INLINE const uint64_t *execute_branch(struct pipeline *p, struct clocks *c,
                                      const struct operation *op, const uint64_t *words,
                                      bool is_turned)
{
    struct branch *branch = &p->front_end.branches[op->branch];

    c->issued += op->issue_ticks;
    if (op->kind >= OPERATION_NOT_TAKEN) {
        bool is_taken = (op->kind == OPERATION_TAKEN) != is_turned;

        if (!branch_stays_steady(branch, is_taken) &&
            front_end_misses_direction(&p->front_end, branch, is_taken))
            mispredict(p, c, op);
        if (!is_taken)
            return words;
    } else if (op->kind == OPERATION_INDIRECT) {
        if (front_end_misses_target(&p->front_end, branch, *words++))
            mispredict(p, c, op);
    }
    take(p, c, branch);
    return words;
}

/* `is_turned` is for the last operation. */
INLINE const uint64_t *execute(struct pipeline *p, struct clocks *c, const struct operation *op,
                               const struct operation *end, bool is_turned, const uint64_t *words,
                               bool shares_lines)
{
    const struct operation *turned = is_turned ? end - 1 : NULL;

    for (; op < end; op++) {
        if (op->kind == OPERATION_COMPUTE) {
            uint64_t done = start_of(p, c, op) + op->half_cycles * (uint64_t)(TICKS_PER_CYCLE / 2);

            p->ready[op->result] = done;
            c->finished = later(c->finished, done);
        } else if (op->kind == OPERATION_LOAD) {
            load(p, c, op, *words++, ACCESS_LOAD, shares_lines);
        } else if (op->kind >= OPERATION_INDIRECT) {
            words = execute_branch(p, c, op, words, op == turned);
        } else if (op->kind == OPERATION_STORE) {
            forward(p, op, *words);
            use_memory(p, c, *words++, ACCESS_STORE, c->now, shares_lines);
        } else if (op->kind == OPERATION_ISSUE) {
            c->issued += op->issue_ticks;
        } else if (op->kind == OPERATION_UPDATE) {
            p->updated_address = *words;
            load(p, c, op, *words++, ACCESS_UPDATE, shares_lines);
        } else if (op->kind == OPERATION_STORE_BACK) {
            forward(p, op, p->updated_address);
        } else {
            use_memory(p, c, *words++, ACCESS_PREFETCH, start_of(p, c, op), shares_lines);
        }
    }
    return words;
}

INLINE void replay(struct pipeline *p, const uint64_t *words, const uint64_t *end,
                   bool shares_lines)
{
    struct clocks clocks = p->clocks;
    const struct operation *all = operations;

    while (words < end) {
        const struct trace_run *run = (const struct trace_run *)words++;
        const struct operation *first = all + run->first;

        words = execute(p, &clocks, first, first + run->operation_count, run->is_turned, words,
                        shares_lines);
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

const uint64_t *pipeline_replay_one(struct pipeline *p, const struct operation *op, bool is_turned,
                                    const uint64_t *words)
{
    return execute(p, &p->clocks, op, op + 1, is_turned, words, sharing_has_threads);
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
    p->clocks.issued += ticks;
    end_block(p, &p->clocks, 0);
}

void pipeline_drain(struct pipeline *p)
{
    end_block(p, &p->clocks, 0);
    p->clocks.now = p->clocks.finished;
}
