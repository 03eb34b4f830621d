/* Adds up stacks as they arrive, so that memory follows the distinct stacks and not the time. */
#pragma once

#include "result/profile.h"
#include "symbols/unwind.h"

/* The key of a chain of callers is these three words, and then frames' ids, the outermost first. */
enum { CHAIN_EVENT, CHAIN_THREAD, CHAIN_END, CHAIN_CALLERS };

struct chain {
    uint32_t id;
    uint32_t leaf_count;
};

struct leaf_key {
    uint32_t chain, frame, slice;
};

struct leaf_amounts {
    uint64_t weight, calls, samples, longest; /* As in struct path_leaf. */
};

struct stacks {
    struct address_spaces spaces;
    struct map frames;       /* From a struct frame to its id, which is its position in the map. */
    struct map chains;       /* From a key as above to a struct chain. */
    struct map leaves;       /* From a struct leaf_key to a struct leaf_amounts. */
    struct arena leaf_arena; /* The leaves are made anew whenever the slices are widened. */
    struct map thread_ids;   /* From a thread's ids and names to its position in `threads`. */
    VEC(struct profile_thread) threads;
    call_site_vec call_sites;      /* Their `location` and their `function` are both frames' ids. */
    uint32_t thread;               /* The thread that stacks_add_exact() charges. */
    uint32_t event;                /* The one that it charges. */
    uint64_t weight, other_weight; /* Of the first event, and of all the rest. */
    uint64_t slice_ns;             /* 0 without a timeline. It grows as the recording does. */

    uint64_t memory_used, memory_budget; /* In bytes. A budget of 0 is worked out on first need. */
    bool has_merged_threads;             /* There were too many to keep apart. */

    /* The callers that stacks_add_exact() was last given, and their chain. */
    struct frame *last_callers;
    size_t last_depth;
    struct chain *last_chain;
};

/* Returns the thread's id. Once there are thousands, further ones of the same name share one. */
uint32_t stacks_thread(struct stacks *stacks, pid_t pid, pid_t tid, const char *program,
                       const char *name);
void stacks_set_thread(struct stacks *stacks, pid_t pid, pid_t tid, const char *program);
void stacks_turn_to_thread(struct stacks *stacks, uint32_t thread);

void stacks_begin_next_event(struct stacks *stacks);

/* A sample, or a wait that lasts for its weight. */
struct timed_amount {
    uint64_t time; /* From the start of the timeline. */
    uint64_t weight;
    uint64_t wait; /* The whole length of a wait, of which the weight may be a part; or 0. */
    uint32_t event;
};

/*
 * In these two, the innermost frame comes first. A weight that would take the sum past INT64_MAX is
 * refused, so that no later sum wraps.
 */
bool stacks_add_sample(struct stacks *stacks, uint32_t thread, const struct frame *frames,
                       size_t depth, enum stack_end end, struct timed_amount amount);

/* `calls` is how often the innermost frame's function was entered through these callers. */
void stacks_add_exact(struct stacks *stacks, const struct frame *frames, size_t depth,
                      uint64_t weight, uint64_t calls);

/* Gives a frame its id, whatever the budget. Returns false without memory. */
bool stacks_frame_id(struct stacks *stacks, struct frame frame, uint32_t *id);

/* `site` has no binary if the callee begins a stack. */
void stacks_add_call(struct stacks *stacks, struct frame site, struct frame callee,
                     struct call_site amounts);

/* Widens the slices until the timeline reaches to `time`. */
void stacks_extend_timeline(struct stacks *stacks, uint64_t time);

void stacks_close(struct stacks *stacks);
