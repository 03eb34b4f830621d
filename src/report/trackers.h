/* The formats of the services that chart benchmarks over time. A null value is left out of both. */
#pragma once

#include "format/report_buffer.h"
#include "result/result.h"

struct named_result {
    const char *name;
    const struct result *result;
};
typedef VEC(struct named_result) named_result_vec;

/* The Bencher Metric Format: a benchmark for each result and region, a measure for each event. */
void bencher_print(struct report_buffer *out, const named_result_vec *results);

/* github-action-benchmark's customSmallerIsBetter: an entry for each value. */
void benchmark_action_print(struct report_buffer *out, const named_result_vec *results);
