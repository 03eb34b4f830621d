/* One value of a result in JSON and CSV, and reading it back from JSON. */
#pragma once

#include "format/fields.h"
#include "result/result.h"

/* The CSV columns that say what a value is, and those that add how it was counted. */
#define VALUE_COLUMNS "name,value,unit,status,source,scope"
#define VALUE_DETAIL_COLUMNS "via,match,reason,raw,enabled_ns,running_ns"

/* What is the same in every row and tick, such as the notes, is written only if `is_total`. */
void value_put(struct arena *arena, json_t *object, const struct value *value, bool is_total);
struct value value_load(const struct node *object);

/* Writes the cells for `columns`, a comma-separated list of JSON keys in the order above. */
void value_csv(struct report_buffer *out, const char *columns, const struct value *value);

/* Adds the samples and their statistics. Without samples, each statistic is null. */
void spread_put(struct arena *arena, json_t *object, const number_vec *samples);

/* Returns the samples, and fails if the statistics beside them are not theirs. */
number_vec spread_load(const struct node *object);
