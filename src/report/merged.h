/* The report of several results, merged. */
#pragma once

#include "format/report_buffer.h"
#include "saved/merged.h"

void merged_report(struct report_buffer *out, enum report_format format,
                   const struct merged *merged);
