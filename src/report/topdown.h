/* Top-down analysis in a text report: a tree with bars, and what to do about its largest node. */
#pragma once

#include "format/report_buffer.h"
#include "result/result.h"

/* Is the value in the tree, so that the table of counts can leave it out? */
bool topdown_text_shows(const struct result *result, const struct value *value);

/* Prints a tree for each kind of core that the program ran on, if -M asked for one. */
void topdown_text(struct report_buffer *out, const struct result *result);
