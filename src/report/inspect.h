/* The reports of `list`, `explain` and `doctor`. */
#pragma once

#include "format/report_buffer.h"
#include "inspect/doctor.h"
#include "inspect/list.h"

void list_text(struct page *page, const struct listing *listing, bool describes_masks);
void list_json(struct page *page, const struct listing *listing);

void explain_text(struct page *page, const struct explanations *explanations);
void explain_json(struct page *page, const struct explanations *explanations);

void doctor_text(struct page *page, const struct doctor_findings *findings);
void doctor_json(struct page *page, const struct doctor_findings *findings);
