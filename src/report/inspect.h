/* The reports of `list`, `explain` and `doctor`. */
#pragma once

#include "format/report_buffer.h"
#include "inspect/doctor.h"
#include "inspect/list.h"

void list_text(struct report_buffer *out, const struct listing *listing, bool describes_masks);
void list_json(struct report_buffer *out, const struct listing *listing);

void explain_text(struct report_buffer *out, const struct explanations *explanations);
void explain_json(struct report_buffer *out, const struct explanations *explanations);

void doctor_text(struct report_buffer *out, const struct doctor_findings *findings);
void doctor_json(struct report_buffer *out, const struct doctor_findings *findings);
