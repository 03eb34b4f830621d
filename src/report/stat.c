#include "report/stat.h"
#include "saved/stat.h"

#include "format/json.h"
#include "format/print_error.h"

void stat_report(struct report_buffer *out, enum report_format format, const struct result *result,
                 bool follows_ticks)
{
    if (format == FORMAT_JSON) {
        document_print(out, stat_document(out->arena, result), follows_ticks);
    } else if (format == FORMAT_CSV) {
        string_vec notes = result_all_notes(out->arena, result);

        print_remarks(out, &notes, &result->run.warnings);
        if (!follows_ticks)
            stat_csv_header(out);
        stat_csv(out, result);
    } else {
        stat_text(out, result);
    }
}

void stat_report_tick(struct report_buffer *out, enum report_format format, const struct tick *tick,
                      bool is_first)
{
    if (format == FORMAT_CSV && is_first)
        stat_csv_header(out);
    if (format == FORMAT_JSON)
        document_print(out, stat_tick_document(out->arena, tick), true);
    else if (format == FORMAT_CSV)
        stat_csv_tick(out, tick);
    else
        stat_text_tick(out, tick);
}
