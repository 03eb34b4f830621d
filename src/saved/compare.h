/* The JSON document "compare": several commands against the first. */
#pragma once

#include "analyze/compare.h"
#include "format/json_reader.h"

json_t *compare_document(struct arena *arena, const struct compare_result *compared);
struct compare_result compare_load(const struct node *document);
