/* The report of `hwcount check --suite`. */
#pragma once

#include "format/report_buffer.h"
#include "saved/suite.h"

void suite_report(struct report_buffer *out, enum report_format format,
                  const struct suite_result *suite);

/* Prints the verdict, and why each benchmark did not pass, for a log that lacks the report. */
void suite_summary(struct report_buffer *out, const struct suite_result *suite);
