/* The report of `hwcount compare`. */
#pragma once

#include "format/report_buffer.h"
#include "saved/compare.h"

void compare_report(struct report_buffer *out, enum report_format format,
                    const struct compare_result *compared);

/* Prints which command is faster, by how much and how surely. */
void compare_print_conclusion(struct report_buffer *out, const struct compare_result *compared);

/* Prints the verdict of --max-increase, and what did not pass. */
void compare_print_verdict(struct report_buffer *out, const struct compare_result *compared,
                           const char *lead);
