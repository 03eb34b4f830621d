/* A result, and the ticks before it, in each format. */
#pragma once

#include "report/page.h"
#include "result/result.h"

void stat_text(struct page *page, const struct result *result);
void stat_text_tick(struct page *page, const struct tick *tick);

/* Why nothing was run: each value that is unavailable, or that --strict objects to. */
void stat_text_objections(struct page *page, const value_vec *values, bool is_strict);

void stat_json(struct page *page, const struct result *result, bool on_one_line);
void stat_json_tick(struct page *page, const struct tick *tick);

void stat_csv_header(struct page *page);
void stat_csv(struct page *page, const struct result *result);
void stat_csv_tick(struct page *page, const struct tick *tick);
