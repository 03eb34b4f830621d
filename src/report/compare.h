/* The report of `hwcount compare`. */
#pragma once

#include "analyze/compare.h"
#include "format/json_reader.h"
#include "format/table.h"

void compare_report(struct report_buffer *out, enum report_format format,
                    const struct compare_result *compared);
struct compare_result compare_load(const struct node *document);

/* The parts that `check` shares. */
void comparison_put(struct arena *arena, json_t *object, const struct comparison *comparison);
struct comparison comparison_load(const struct node *node);
/* The ratio, the ends of its interval, and the verdict. */
void comparison_csv(struct report_buffer *out, const struct comparison *comparison);
/* Two cells: the ratio and its interval. */
void comparison_cells(struct table *table, const struct comparison *comparison);
