/* The report of `hwcount check`. */
#pragma once

#include "analyze/check.h"
#include "format/json_reader.h"
#include "format/report_buffer.h"

void check_report(struct report_buffer *out, enum report_format format,
                  const struct check_result *checked);
struct check_result check_load(const struct node *document);
