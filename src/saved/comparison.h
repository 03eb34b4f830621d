/* The list of comparisons in the JSON documents "compare", "check" and "suite". */
#pragma once

#include "analyze/comparison.h"
#include "format/json_reader.h"

/* Adds "comparisons". Those that are judged also get their two values, their unit and "check". */
void comparisons_put(struct arena *arena, json_t *document, const comparison_vec *comparisons);

/*
 * Reads one comparison, and refuses it unless it agrees with itself and with the results that it
 * is of. `base` is NULL where the document does not hold that result.
 */
struct comparison comparison_load(const struct node *object, const struct result *base,
                                  const struct result *other);
