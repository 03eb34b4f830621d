/* The JSON document "report": several results, merged. */
#pragma once

#include "analyze/merge.h"
#include "format/json_reader.h"

json_t *merged_document(struct arena *arena, const struct merged *merged);

/* Refuses a document whose figures contradict each other. */
struct merged merged_load(const struct node *document);
