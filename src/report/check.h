/* The report of `hwcount check` for one command. */
#pragma once

#include "format/report_buffer.h"
#include "saved/check.h"

void check_report(struct report_buffer *out, enum report_format format,
                  const struct check_result *checked);

/* Prints the verdict in a few lines, for a log that does not get the report. */
void check_summary(struct report_buffer *out, const struct check_result *checked);

/* Prints a line for each comparison that did not pass, and one for the first cause. */
void check_print_reasons(struct report_buffer *out, const struct check_result *checked,
                         const char *lead);

/* Prints the table of the functions that moved most, if there are any. */
void check_print_causes(struct report_buffer *out, const struct check_result *checked,
                        const char *lead);

/* The CSV columns after "kind", and their cells for one comparison of a result. */
#define CHECK_COLUMNS                                                                              \
    "name,value,unit,baseline,ratio,ci95_low,ci95_high,verdict,limit,check,region,status,source,"  \
    "scope"
void check_csv_cells(struct report_buffer *out, const struct result *result,
                     const struct comparison *comparison);
/* The same cells for a value that has no baseline. */
void check_csv_new_cells(struct report_buffer *out, const struct value *value);
