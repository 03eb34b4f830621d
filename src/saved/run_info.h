/* The fields about the run that every kind of result has at its top. */
#pragma once

#include "format/json_reader.h"
#include "result/run_info.h"

void run_info_put(struct arena *arena, json_t *document, const struct run_info *run);
struct run_info run_info_load(const struct node *document);
