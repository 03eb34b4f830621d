/* The cells of RFC 4180. Each but the first of a line comes after a comma. */
#pragma once

#include "base/number.h"
#include "format/report_buffer.h"

/* `kind` is the first cell, and must need no quoting. */
void csv_begin(struct report_buffer *out, const char *kind);
/* NULL and what is not known are empty cells. */
void csv_text(struct report_buffer *out, const char *text);
void csv_number(struct report_buffer *out, bool is_known, struct number number);
void csv_real(struct report_buffer *out, bool is_known, double real);
void csv_count(struct report_buffer *out, bool is_known, uint64_t count);
void csv_end(struct report_buffer *out);
