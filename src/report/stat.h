/* The reports of `hwcount stat`: a result, and the ticks of -I before it. */
#pragma once

#include "format/report_buffer.h"
#include "result/result.h"

/* Both write in the given format. */
void stat_report(struct report_buffer *out, enum report_format format, const struct result *result,
                 bool follows_ticks);
void stat_report_tick(struct report_buffer *out, enum report_format format, const struct tick *tick,
                      bool is_first);

/* Lists each value that is unavailable, or that --strict does not accept, with the reason. */
void stat_text_failures(struct report_buffer *out, const value_vec *values, bool is_strict);

/* The parts of those reports, which other reports use too. */
void stat_text(struct report_buffer *out, const struct result *result);
void stat_text_tick(struct report_buffer *out, const struct tick *tick);
void stat_text_breakdowns(struct report_buffer *out, const struct counts *counts);
/* Writes a line if the command did not succeed. */
void stat_text_exit(struct report_buffer *out, struct exit_info exit);

void stat_csv_header(struct report_buffer *out);
void stat_csv(struct report_buffer *out, const struct result *result);
void stat_csv_tick(struct report_buffer *out, const struct tick *tick);
