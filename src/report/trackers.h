/* The formats of the services that chart benchmarks over time. A null value is left out of both. */
#pragma once

#include "format/report_buffer.h"
#include "result/result.h"

struct named_result {
    const char *name;
    const struct result *result;
};
typedef VEC(struct named_result) named_result_vec;

/* For both, `results` is a named_result_vec. */

/* The Bencher Metric Format: a benchmark for each result and region, a measure for each event. */
void bencher_print(struct report_buffer *out, const void *results);

/* github-action-benchmark's customSmallerIsBetter: an entry for each value but ratios. */
void benchmark_action_print(struct report_buffer *out, const void *results);
