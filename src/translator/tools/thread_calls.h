/* All that one thread keeps for the call graph. */
#pragma once

#include "translator/tools/call_stack.h"
#include "translator/tools/call_totals.h"

struct thread_calls {
    struct call_stack stack;
    struct call_totals totals;
    struct call_paths paths;
    uint64_t generation; /* of the cache and the edges, for which the tree's moves hold */
    int to_fetch_ahead;  /* for so many more entries of the log; see call_reader.c */

    /* The stack pointer has been loaded, and the return or the jump that follows is yet to come. */
    bool has_switched;
    uint32_t switch_depth;
    uint64_t left_stack;
    struct goroutine *next_goroutine; /* whose calls then take over, or NULL */
    uint64_t goroutine_low, goroutine_high, goroutine_distance;

    /* Held out of the cache, where another thread may come to write the counts. */
    struct lock lock;
};

/* They are made when they are first asked for. */
struct thread_calls *thread_calls_of(struct thread *thread);
/* Locks the calls of a thread that is out of the cache, and brings them up to date. */
struct thread_calls *thread_calls_open(struct thread *thread, uint64_t pc, uint64_t stack);
/* Drops the tree but for the present stack. Its counts go to the totals, unless another has them.
 */
void thread_calls_empty_tree(struct thread_calls *calls, bool is_anothers);
