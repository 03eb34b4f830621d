#include "frameworks/frameworks.h"

#include "base/text.h"

/* Callgrind's requests go first, as CodSpeed builds the other frameworks so that they send those.
 */
static const struct framework *const frameworks[] = {
    &callgrind_framework, &google_benchmark_framework, &go_framework,
    &criterion_framework, &pytest_framework,           &vitest_framework,
    &tinybench_framework, &catch2_framework,           &jmh_framework,
};

string_vec framework_names(struct arena *arena)
{
    string_vec names = {0};

    for (size_t i = 0; i < ARRAY_SIZE(frameworks); i++)
        VEC_ADD(arena, &names, frameworks[i]->name);
    return names;
}

const struct framework *framework_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(frameworks); i++)
        if (name_equal(frameworks[i]->name, name))
            return frameworks[i];
    return NULL;
}

const struct framework *framework_recognise(struct arena *arena, char **command,
                                            char *const *environment)
{
    struct invocation invocation = invocation_of(arena, command, environment);

    for (size_t i = 0; i < ARRAY_SIZE(frameworks); i++)
        if (frameworks[i]->recognises(&invocation))
            return frameworks[i];
    return NULL;
}
