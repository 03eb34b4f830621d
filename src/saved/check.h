/* The JSON document "check": a result, judged against a baseline. */
#pragma once

#include "analyze/check.h"
#include "format/json_reader.h"

json_t *check_document(struct arena *arena, const struct check_result *checked);
struct check_result check_load(const struct node *document);

/* The comparisons, the causes and the result, which each benchmark of a suite has too. */
void check_put_findings(struct arena *arena, json_t *object, const struct check_result *checked);
void check_load_findings(const struct node *object, struct check_result *checked);
