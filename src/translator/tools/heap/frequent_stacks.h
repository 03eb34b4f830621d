/*
 * A cache of the stacks from which a program allocates most. Each is kept as the words that its
 * unwinding has read. If those are unchanged, the stack is the same, and comparing them is several
 * times faster than unwinding. All of this needs ledger_lock().
 */
#pragma once

#include "translator/thread/thread.h"

enum { MAX_STACK_WORDS = 46 };

/* A word of the stack that unwinding has relied on. */
struct word {
    uint64_t address, value;
};

static inline bool word_is_unchanged(struct word word)
{
    return *(const uint64_t *)pointer(word.address) == word.value;
}

struct frequent_stack {
    struct frame_registers at; /* of its innermost frame */
    uint32_t path;
    uint16_t word_count;
    bool needs_frame_pointer;
    struct word words[MAX_STACK_WORDS]; /* the innermost first */
};

/* Returns the id of the stack's path, or 0 if it is not kept. */
uint32_t frequent_stacks_find(const struct frame_registers *at);

/* After a miss: returns the place to fill in for that stack, or mostly NULL. */
struct frequent_stack *frequent_stacks_admit(const struct frame_registers *at);

void frequent_stacks_clear(void);
