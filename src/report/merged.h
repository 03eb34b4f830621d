/* The report of several results, merged. */
#pragma once

#include "analyze/merge.h"
#include "format/json_reader.h"
#include "format/report_buffer.h"

void merged_report(struct report_buffer *out, enum report_format format,
                   const struct merged *merged);
struct merged merged_load(const struct node *document);
