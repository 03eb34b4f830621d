/* Messages on standard error. */
#pragma once

#include "base/error.h"
#include "format/report_buffer.h"

/* Prints the message, a caret under the faulty piece, and the hint. */
void print_error(const struct error *error);

/* Prints one line that starts with "hwcount: ". Anything may be passed to it, as it escapes. */
void print_notice(const char *format, ...) PRINTF_LIKE(1, 2);

void print_warnings(const string_vec *warnings);

/* For a format that has no place for them, such as CSV. It prints nothing for an export. */
void print_remarks(const struct report_buffer *out, const string_vec *notes,
                   const string_vec *warnings);
