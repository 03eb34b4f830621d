#include "translator/tools/heap/frequent_stacks.h"

enum { SET_BITS = 6, WAYS = 4 };
/* A frequent stack soon gets in all the same, and one that never comes again costs little. */
enum { MISSES_PER_ADMISSION = 17 };

static struct set {
    unsigned next_way;
    struct frequent_stack ways[WAYS];
} sets[1 << SET_BITS];

static struct set *set_of(const struct frame_registers *at)
{
    return &sets[(at->pc ^ at->stack << 8) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)];
}

/* It stops at the first change, as the words beyond may lie on a stack that is gone. */
static bool is_current(const struct frequent_stack *kept, const struct frame_registers *at)
{
    if (kept->at.stack != at->stack || kept->at.pc != at->pc ||
        (kept->needs_frame_pointer && kept->at.frame_pointer != at->frame_pointer))
        return false;
    for (unsigned i = 0; i < kept->word_count; i++)
        if (!word_is_unchanged(kept->words[i]))
            return false;
    return true;
}

uint32_t frequent_stacks_find(const struct frame_registers *at)
{
    const struct set *set = set_of(at);

    for (unsigned i = 0; i < WAYS; i++)
        if (is_current(&set->ways[i], at))
            return set->ways[i].path;
    return 0;
}

struct frequent_stack *frequent_stacks_admit(const struct frame_registers *at)
{
    static unsigned misses;
    struct set *set = set_of(at);

    return ++misses % MISSES_PER_ADMISSION ? NULL : &set->ways[set->next_way++ % WAYS];
}

void frequent_stacks_clear(void)
{
    for (struct set *set = sets; set < sets + ARRAY_SIZE(sets); set++)
        for (unsigned i = 0; i < MIN(set->next_way, WAYS); i++)
            set->ways[i].at.stack = 0;
}
