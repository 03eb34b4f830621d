/* The JSON documents "stat" and "interval": a result, and a tick of -I. */
#pragma once

#include "format/json_reader.h"
#include "result/result.h"

json_t *stat_document(struct arena *arena, const struct result *result);
struct result stat_load(const struct node *document);

json_t *stat_tick_document(struct arena *arena, const struct tick *tick);
struct tick stat_load_tick(const struct node *document);
