#include "analyze/suite.h"

#include <string.h>

const char *const benchmark_verdict_names[BENCHMARK_VERDICTS] = {
    "pass", "regression", "inconclusive", "improved", "new", "removed", "failed"};

const char *benchmark_name_in_line(const struct benchmark *benchmark)
{
    size_t length = benchmark->line ? strlen(benchmark->line) : 0;

    if (!length || strncmp(benchmark->name, benchmark->line, length) != 0 ||
        benchmark->name[length] != '/')
        return NULL;
    return benchmark->name + length + 1;
}

enum benchmark_verdict benchmark_verdict_of(const struct check_result *checked)
{
    if (comparisons_verdict(&checked->comparisons) == CHECK_PASS &&
        comparisons_have_improved(&checked->comparisons))
        return BENCHMARK_IMPROVED;
    return (enum benchmark_verdict)checked->verdict;
}

size_t suite_count(const struct suite_result *suite, enum benchmark_verdict verdict)
{
    size_t count = 0;

    VEC_FOR (benchmark, &suite->benchmarks)
        count += benchmark->verdict == verdict;
    return count;
}

enum benchmark_verdict suite_verdict(const struct suite_result *suite, bool is_strict)
{
    if (suite_count(suite, BENCHMARK_FAILED))
        return BENCHMARK_FAILED;
    if (is_strict && suite_count(suite, BENCHMARK_NEW) + suite_count(suite, BENCHMARK_REMOVED))
        return BENCHMARK_FAILED;
    if (suite_count(suite, BENCHMARK_REGRESSION))
        return BENCHMARK_REGRESSION;
    return suite_count(suite, BENCHMARK_INCONCLUSIVE) ? BENCHMARK_INCONCLUSIVE : BENCHMARK_PASS;
}

bool suite_compared_nothing(const struct suite_result *suite)
{
    return suite_count(suite, BENCHMARK_NEW) + suite_count(suite, BENCHMARK_REMOVED) ==
           suite->benchmarks.count;
}
