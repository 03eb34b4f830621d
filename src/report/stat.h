/* A result, and the ticks before it, in each format; and reading them back. */
#pragma once

#include "format/json_reader.h"
#include "format/report_buffer.h"
#include "result/result.h"

void stat_report(struct report_buffer *out, enum report_format format, const struct result *result,
                 bool follows_ticks);
void stat_report_tick(struct report_buffer *out, enum report_format format, const struct tick *tick,
                      bool is_first);

/* Why nothing was run: each value that is unavailable, or that --strict objects to. */
void stat_text_failures(struct report_buffer *out, const value_vec *values, bool is_strict);

struct result stat_load(const struct node *document);
struct tick stat_load_tick(const struct node *document);

/* The rest is for use inside report/. */
void stat_text(struct report_buffer *out, const struct result *result);
void stat_text_tick(struct report_buffer *out, const struct tick *tick);
void stat_text_breakdowns(struct report_buffer *out, const struct counts *counts);
void stat_text_exit(struct report_buffer *out, struct exit_info exit);

json_t *stat_document(struct arena *arena, const struct result *result);
json_t *stat_tick_document(struct arena *arena, const struct tick *tick);
void stat_put_value(struct arena *arena, json_t *event, const struct value *value, bool is_total);
void stat_put_exit(json_t *document, struct exit_info exit);
struct value stat_load_value(const struct node *node);
struct exit_info stat_load_exit(const struct node *document);

void stat_csv_header(struct report_buffer *out);
void stat_csv(struct report_buffer *out, const struct result *result);
void stat_csv_tick(struct report_buffer *out, const struct tick *tick);
/* The cells name, value, unit, status, source and scope. */
void stat_csv_value(struct report_buffer *out, const struct value *value);
