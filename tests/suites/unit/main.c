#include "unit.h"

int open_arena(void **state)
{
    static struct arena arena;

    *state = &arena;
    return 0;
}

int close_arena(void **state)
{
    arena_free(*state);
    return 0;
}

static int (*groups[64])(void);
static size_t group_count;

void add_group(int (*group)(void))
{
    assert_true(group_count < ARRAY_SIZE(groups));
    groups[group_count++] = group;
}

int main(void)
{
    int failures = 0;

    for (size_t i = 0; i < group_count; i++)
        failures += groups[i]();
    return failures != 0;
}
