#include "report/stat.h"

#include "format/json.h"
#include "format/print_error.h"

void stat_report(struct page *page, enum report_format format, const struct result *result,
                 bool follows_ticks)
{
    if (format == FORMAT_JSON) {
        document_print(page, stat_document(page->arena, result), follows_ticks);
    } else if (format == FORMAT_CSV) {
        complain_of_warnings(&result->warnings);
        if (!follows_ticks)
            stat_csv_header(page);
        stat_csv(page, result);
    } else {
        stat_text(page, result);
    }
}

void stat_report_tick(struct page *page, enum report_format format, const struct tick *tick,
                      bool is_first)
{
    if (format == FORMAT_CSV && is_first)
        stat_csv_header(page);
    if (format == FORMAT_JSON)
        document_print(page, stat_tick_document(page->arena, tick), true);
    else
        (format == FORMAT_CSV ? stat_csv_tick : stat_text_tick)(page, tick);
}
