/* The results of a suite of benchmarks. They serve as its report and as its baseline. */
#pragma once

#include "analyze/check.h"

/* The first three are those of enum check_verdict. */
enum benchmark_verdict {
    BENCHMARK_PASS,
    BENCHMARK_REGRESSION,
    BENCHMARK_INCONCLUSIVE,
    BENCHMARK_IMPROVED,
    BENCHMARK_NEW,
    BENCHMARK_REMOVED,
    BENCHMARK_FAILED,
    BENCHMARK_VERDICTS
};
extern const char *const benchmark_verdict_names[BENCHMARK_VERDICTS];

enum { MAX_BENCHMARKS = 10000 };

struct benchmark {
    const char *name;
    const char *line; /* For a framework's benchmark, the name of the suite's line; or NULL. */
    const char *definition; /* Its line after the name, before --define is applied; or NULL. */
    string_vec defines;     /* The names in that line that --define gave a value. */
    enum benchmark_verdict verdict;
    const char *reason; /* Why it failed, if so. */
    bool has_result;    /* False if it failed or was removed. */
    struct check_result checked;
};

struct suite_result {
    const char *suite, *baseline; /* The files' names. */
    const char *update_command;   /* What updates the benchmarks whose names are added to it. */
    bool is_updated;
    enum benchmark_verdict verdict; /* It is never improved, new or removed. */
    VEC(struct benchmark) benchmarks;
};

/* Returns what the framework calls the benchmark, or NULL if it is no framework's. */
const char *benchmark_name_in_line(const struct benchmark *benchmark);

/* Returns the verdict of a benchmark that was judged against its baseline. */
enum benchmark_verdict benchmark_verdict_of(const struct check_result *checked);

/* Returns the worst verdict. If `is_strict`, a benchmark that is new or removed fails the suite. */
enum benchmark_verdict suite_verdict(const struct suite_result *suite, bool is_strict);

/* Was no benchmark both in the suite and in the baseline? */
bool suite_compared_nothing(const struct suite_result *suite);

/* Returns how many benchmarks have that verdict. */
size_t suite_count(const struct suite_result *suite, enum benchmark_verdict verdict);
