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

int main(void)
{
    return test_formula() + test_number() + test_scale() + test_spec() + test_statistics() +
               test_text() !=
           0;
}
