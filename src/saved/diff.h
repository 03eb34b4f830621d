/* The JSON document "diff": what changed between two saved files. */
#pragma once

#include "analyze/diff.h"
#include "format/json_reader.h"

json_t *diff_document(struct arena *arena, const struct diff *diff);
struct diff diff_load(const struct node *document);
