/* The reports of `compare`, of `check`, and of merged results; and reading each back. */
#pragma once

#include "analyze/check.h"
#include "analyze/merge.h"
#include "format/json_reader.h"
#include "format/report_buffer.h"
#include "format/table.h"

void compare_report(struct report_buffer *out, enum report_format format,
                    const struct compare_result *compared);
struct compare_result compare_load(const struct node *document);

void check_report(struct report_buffer *out, enum report_format format,
                  const struct check_result *checked);
struct check_result check_load(const struct node *document);

void merged_report(struct report_buffer *out, enum report_format format,
                   const struct merged *merged);
struct merged merged_load(const struct node *document);

/* What the first two share. */
void comparison_put(struct arena *arena, json_t *object, const struct comparison *comparison);
struct comparison comparison_load(const struct node *node);
/* The ratio, the ends of its interval, and the verdict. */
void comparison_csv(struct report_buffer *out, const struct comparison *comparison);
/* Two cells: the ratio and its interval. */
void comparison_cells(struct table *table, const struct comparison *comparison);
