#include "profile/stacks.h"

#include <string.h>
#include <sys/param.h>

#include "sys/memory_limits.h"

enum { MAX_THREADS = 2048, COARSE_DEPTH = 8 };

/* A timeline with more leaves than this gets wider slices, down to so few of them. */
enum { MAX_TIMED_LEAVES = 400000, MIN_SLICES = 50 };

/*
 * The costs are in bytes, and include what a profile and its saved file later make of a stack. The
 * largest budget keeps that file small enough to be read again.
 */
enum {
    ENTRY_COST = 160,
    LEAF_COST = 96,
    CALLER_COST = 16,
    SHARE_OF_MEMORY = 5,
    MAX_BUDGET = 256 << 20
};

uint32_t stacks_thread(struct stacks *s, pid_t pid, pid_t tid, const char *program,
                       const char *name)
{
    struct arena *arena = s->spaces.arena;
    struct {
        pid_t pid, tid;
        char program[64], name[64];
    } key = {.pid = pid, .tid = tid};

    strncpy(key.program, program ? program : "", sizeof(key.program) - 1);
    strncpy(key.name, name ? name : "", sizeof(key.name) - 1);
    if (s->threads.count >= MAX_THREADS && !map_find(&s->thread_ids, &key, sizeof(key))) {
        s->has_merged_threads = true;
        key.pid = key.tid = 0;
        if (s->threads.count >= 2UL * MAX_THREADS)
            memset(key.name, 0, sizeof(key.name));
    }

    size_t known = s->thread_ids.entries.count;
    uint32_t *id = MAP_GET(arena, &s->thread_ids, key, uint32_t);
    if (id && s->thread_ids.entries.count > known) {
        *id = (uint32_t)s->threads.count;
        VEC_ADD(arena, &s->threads,
                (struct profile_thread){key.pid, key.tid,
                                        *key.program ? arena_keep(arena, key.program) : NULL,
                                        *key.name ? arena_keep(arena, key.name) : NULL});
    }
    return id ? *id : 0;
}

void stacks_set_thread(struct stacks *s, pid_t pid, pid_t tid, const char *program)
{
    stacks_turn_to_thread(s, stacks_thread(s, pid, tid, program, program));
}

void stacks_turn_to_thread(struct stacks *s, uint32_t thread)
{
    s->thread = thread;
    s->last_chain = NULL;
}

void stacks_begin_next_event(struct stacks *s)
{
    s->event++;
    s->last_chain = NULL;
}

/* Returns false if the frame is new and may not be added. */
static bool find_frame(struct stacks *s, struct frame frame, bool may_add, uint32_t *id)
{
    uint32_t *known = map_find(&s->frames, &frame, sizeof(frame));

    if (!known && may_add && (known = MAP_GET(s->spaces.arena, &s->frames, frame, uint32_t))) {
        *known = (uint32_t)s->frames.entries.count - 1;
        s->memory_used += 2UL * ENTRY_COST;
    }
    if (known)
        *id = *known;
    return known != NULL;
}

bool stacks_frame_id(struct stacks *s, struct frame frame, uint32_t *id)
{
    return find_frame(s, frame, true, id);
}

static struct chain *find_chain(struct stacks *s, uint32_t thread, const struct frame *callers,
                                size_t depth, enum stack_end end, bool may_add)
{
    uint32_t key[CHAIN_CALLERS + MAX_FRAMES];
    size_t size = (CHAIN_CALLERS + depth) * sizeof(key[0]);

    key[CHAIN_EVENT] = s->event;
    key[CHAIN_THREAD] = thread;
    key[CHAIN_END] = end;
    for (size_t i = 0; i < depth; i++)
        if (!find_frame(s, callers[i], may_add, &key[CHAIN_CALLERS + depth - 1 - i]))
            return NULL;

    struct chain *chain = map_find(&s->chains, key, size);
    if (chain || !may_add)
        return chain;
    chain = map_value(map_entry(s->spaces.arena, &s->chains, key, size, sizeof(*chain)));
    if (chain)
        chain->id = (uint32_t)s->chains.entries.count - 1;
    s->memory_used += ENTRY_COST + depth * CALLER_COST;
    return chain;
}

static bool add_amounts(struct stacks *s, struct leaf_key key, struct leaf_amounts amounts,
                        bool may_add)
{
    struct leaf_amounts *sum = map_find(&s->leaves, &key, sizeof(key));

    if (!sum && may_add && (sum = MAP_GET(&s->leaf_arena, &s->leaves, key, struct leaf_amounts))) {
        ((struct chain *)s->chains.entries.items[key.chain]->value)->leaf_count++;
        s->memory_used += LEAF_COST;
    }
    s->spaces.arena->failed |= s->leaf_arena.failed;
    if (!sum)
        return false;
    sum->weight += amounts.weight;
    sum->calls += amounts.calls;
    sum->samples += amounts.samples;
    sum->longest = MAX(sum->longest, amounts.longest);
    return true;
}

static bool add_leaf(struct stacks *s, const struct chain *chain, struct frame frame,
                     uint32_t slice, struct leaf_amounts amounts, bool may_add)
{
    struct leaf_key key = {.chain = chain ? chain->id : 0, .slice = slice};

    if (!chain || !find_frame(s, frame, may_add, &key.frame) ||
        !add_amounts(s, key, amounts, may_add))
        return false;
    *(s->event ? &s->other_weight : &s->weight) += amounts.weight;
    return true;
}

static bool is_within(struct stacks *s, unsigned quarters_of_budget)
{
    if (!s->memory_budget) {
        uint64_t share = memory_available() / SHARE_OF_MEMORY;

        s->memory_budget = MIN(share, MAX_BUDGET) + 1;
    }
    return s->memory_used < s->memory_budget / 4 * quarters_of_budget;
}

/* As memory runs short, a new stack keeps its innermost frames, and then only one. */
static bool add_coarsely(struct stacks *s, uint32_t thread, const struct frame *frames,
                         size_t depth, enum stack_end end, uint32_t slice,
                         struct leaf_amounts amounts)
{
    size_t kept = MIN(depth, is_within(s, 4) ? COARSE_DEPTH : 1);

    if (kept < depth)
        end = END_NO_MEMORY;
    return add_leaf(s, find_chain(s, thread, frames + 1, kept - 1, end, true), frames[0], slice,
                    amounts, true);
}

/* The widths go 1, 5, 10, 50 ms and so on, so that the slices begin at round times. */
static void widen_slices(struct stacks *s)
{
    struct arena old_arena = s->leaf_arena;
    struct map old = s->leaves;
    uint64_t digits = s->slice_ns;

    while (digits % 10 == 0)
        digits /= 10;

    unsigned factor = digits == 1 ? 5 : 2;
    s->slice_ns *= factor;
    s->leaf_arena = (struct arena){0};
    s->leaves = (struct map){0};
    s->memory_used -= old.entries.count * LEAF_COST;
    VEC_FOR (chain, &s->chains.entries)
        ((struct chain *)(*chain)->value)->leaf_count = 0;
    VEC_FOR (entry, &old.entries) {
        struct leaf_key key = *(const struct leaf_key *)(*entry)->key;

        key.slice /= factor;
        add_amounts(s, key, *(const struct leaf_amounts *)(*entry)->value, true);
    }
    arena_free(&old_arena);
}

void stacks_extend_timeline(struct stacks *s, uint64_t time)
{
    while (s->slice_ns && time / s->slice_ns >= MIN_SLICES &&
           (time / s->slice_ns >= MAX_SLICES || s->leaves.entries.count > MAX_TIMED_LEAVES ||
            !is_within(s, 2)))
        widen_slices(s);
}

bool stacks_add_sample(struct stacks *s, uint32_t thread, const struct frame *frames, size_t depth,
                       enum stack_end end, struct timed_amount amount)
{
    if (amount.weight > INT64_MAX - (amount.event ? s->other_weight : s->weight))
        return false;
    s->event = amount.event;
    stacks_extend_timeline(s, amount.time + (amount.wait ? amount.weight : 0));

    bool may_add = is_within(s, 3);
    const struct chain *chain = find_chain(s, thread, frames + 1, depth - 1, end, may_add);
    struct leaf_amounts part = {.samples = s->slice_ns != 0, .longest = amount.wait};
    /* A wait is shared out among the slices that it lasts through. */
    do {
        uint32_t slice = s->slice_ns ? (uint32_t)(amount.time / s->slice_ns) : 0;

        part.weight = amount.weight;
        if (amount.wait && s->slice_ns)
            part.weight = MIN(amount.weight, s->slice_ns - amount.time % s->slice_ns);
        if (!add_leaf(s, chain, frames[0], slice, part, may_add) &&
            !add_coarsely(s, thread, frames, depth, end, slice, part))
            return false;
        part.samples = 0;
        amount.time += part.weight;
        amount.weight -= part.weight;
    } while (amount.weight);
    return true;
}

void stacks_add_exact(struct stacks *s, const struct frame *frames, size_t depth, uint64_t weight,
                      uint64_t calls)
{
    const struct leaf_amounts amounts = {weight, calls};
    enum stack_end end = depth > MAX_FRAMES ? END_TOO_DEEP : END_WHOLE;
    size_t callers = MIN(depth, MAX_FRAMES) - 1;

    if (!s->last_callers)
        s->last_callers = arena_array(s->spaces.arena, MAX_FRAMES, sizeof(*frames));
    if (!s->threads.count)
        stacks_set_thread(s, 0, 0, NULL);
    if (!s->last_callers || (!weight && !calls) || weight > INT64_MAX - s->weight)
        return;
    if (!s->last_chain || depth != s->last_depth ||
        memcmp(s->last_callers, frames + 1, callers * sizeof(*frames)) != 0) {
        s->last_chain = find_chain(s, s->thread, frames + 1, callers, end, true);
        s->last_depth = depth;
        memcpy(s->last_callers, frames + 1, callers * sizeof(*frames));
    }
    add_leaf(s, s->last_chain, frames[0], 0, amounts, true);
}

void stacks_add_call(struct stacks *s, struct frame site, struct frame callee,
                     struct call_site amounts)
{
    amounts.location = NO_INDEX;
    if ((!site.binary || find_frame(s, site, true, &amounts.location)) &&
        find_frame(s, callee, true, &amounts.function))
        VEC_ADD(s->spaces.arena, &s->call_sites, amounts);
}

void stacks_close(struct stacks *s)
{
    address_spaces_close(&s->spaces);
    arena_free(&s->leaf_arena);
}
