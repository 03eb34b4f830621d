/* Writes CSV as RFC 4180 has it, cell by cell. */
#pragma once

#include "base/number.h"
#include "format/report_buffer.h"

/* Begins a line. `kind` is written as it is, so it must need no quoting. */
void csv_begin(struct report_buffer *out, const char *kind);
/* Each adds a cell, which is empty for NULL or for a number that is not known. */
void csv_text(struct report_buffer *out, const char *text);
void csv_number(struct report_buffer *out, bool is_known, struct number number);
void csv_real(struct report_buffer *out, bool is_known, double real);
void csv_count(struct report_buffer *out, bool is_known, uint64_t count);
void csv_end(struct report_buffer *out);
