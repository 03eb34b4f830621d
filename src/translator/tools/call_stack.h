/* A thread's calls that have not returned, and those of the stacks that it has switched away from.
 */
#pragma once

#include "translator/tools/call_tree.h"

/* The frame of a root lies ROOT_SLACK above the stack pointer with which it begins. */
enum { ROOT_SLACK = 64, WORD = sizeof(uint64_t) };

/* A tail call makes no frame. It only changes the node. */
struct call_frame {
    uint64_t stack;          /* where its return address lies */
    uint64_t return_address; /* or 0 if that is unknown */
    uint64_t left_stack;     /* not 0 if it only marks a signal, or a move to another stack */
    uint32_t caller;         /* the node to go back to */
    bool is_signal;
};

/* Frame 0 is all zeros, and is the top of a stack that has no calls. */
struct call_stack {
    struct call_tree tree;
    ARRAY(struct call_frame) frames;
    uint32_t depth;
    uint32_t node; /* that stands for the whole stack as it is now */
};

/* The calls of a stack that no thread is on. They name edges, so that any thread can resume them.
 */
struct saved_call;

static inline struct call_frame *call_stack_top(const struct call_stack *s)
{
    return &s->frames.items[s->depth];
}

/* The frame's caller is the present node. */
static inline struct call_frame *call_stack_push(struct call_stack *s, uint64_t stack,
                                                 uint64_t return_address)
{
    ARRAY_RESERVE(&s->frames, s->depth + 2);
    s->frames.items[++s->depth] = (struct call_frame){stack, return_address, .caller = s->node};
    return call_stack_top(s);
}

/* Leaves `depth` frames, which must be fewer than it has. */
static inline void call_stack_pop_to(struct call_stack *s, uint32_t depth)
{
    s->node = s->frames.items[depth + 1].caller;
    s->depth = depth;
}

static inline void call_stack_arrive(struct call_stack *s, uint32_t node, uint64_t calls)
{
    s->node = node;
    s->tree.nodes.items[node].calls += calls;
}

/* Gives a stack that has no calls the function around `pc` as its root. */
void call_stack_begin(struct call_stack *s, uint64_t pc, uint64_t stack);

/* If `stack` lies in the frame of any call but the innermost, makes that the innermost. */
bool call_stack_unwind(struct call_stack *s, uint64_t stack);

/* Returns a copy of the calls. */
struct saved_call *call_stack_save(const struct call_stack *s);
/* Puts the saved calls in place of the present ones, and frees the copy. */
void call_stack_restore(struct call_stack *s, struct saved_call *saved);
void call_stack_discard(struct saved_call *saved);

/* Saves the calls where the next two can find them, and leaves none. */
void call_stack_park(struct call_stack *s);
/*
 * The stack pointer has just been loaded. Coroutines that take turns on one stack can have been
 * parked at the same place, so this picks the one whose return addresses are on the stack now.
 */
void call_stack_expect(uint64_t stack);
/* Swaps the calls for parked ones whose innermost returns to `pc` with `stack`, if there are any.
 */
bool call_stack_resume_at(struct call_stack *s, uint64_t stack, uint64_t pc);
/* The same for calls that were parked of late, and that have `stack` in one of their frames. */
bool call_stack_resume_around(struct call_stack *s, uint64_t stack);
/*
 * A switch has overwritten the stack (stack_switch.h). Swaps the calls for those that are on it
 * now, of which the innermost has its return address at `low`.
 */
void call_stack_resume_copied(struct call_stack *s, uint64_t low);
