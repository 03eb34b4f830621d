/* The JSON document "suite": the report of a suite of benchmarks, and its baseline. */
#pragma once

#include "analyze/suite.h"
#include "format/json_reader.h"

json_t *suite_document(struct arena *arena, const struct suite_result *suite);
struct suite_result suite_load(const struct node *document);

/* One entry of "benchmarks". The object belongs to the caller. */
json_t *benchmark_object(struct arena *arena, const struct benchmark *benchmark);
struct benchmark benchmark_load(const struct node *object);

/* Returns the document of a baseline, which takes over the array of its entries. */
json_t *baseline_document(json_t *entries);
