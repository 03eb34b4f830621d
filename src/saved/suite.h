/* The JSON document "suite": the report of a suite of benchmarks, and its baseline. */
#pragma once

#include "analyze/suite.h"
#include "format/json_reader.h"
#include "format/report_buffer.h"

json_t *suite_document(struct arena *arena, const struct suite_result *suite);
struct suite_result suite_load(const struct node *document);

/* One entry of "benchmarks". The object belongs to the caller. */
json_t *benchmark_object(struct arena *arena, const struct benchmark *benchmark);
struct benchmark benchmark_load(const struct node *object);

/*
 * A baseline is laid out for a diff, with each function's count on a line of its own. It is put
 * together from the texts of its entries, so that an entry can be carried over exactly as it was.
 */
const char *baseline_entry_text(struct arena *arena, json_t *entry);
void baseline_print(struct report_buffer *out, const string_vec *entries);
