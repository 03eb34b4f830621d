#include "report/diff.h"

#include "format/csv.h"
#include "format/json.h"
#include "format/print_error.h"
#include "report/comparison.h"

static void print_largest(struct report_buffer *out, const change_vec *changes, const char *subject,
                          size_t top)
{
    size_t count = changes->count;

    changes_print(out, changes, top ? top : count, (const char *[]){subject, "old", "new"});
    if (top && count > top)
        report_wrap(out, STYLE_DIM, "  ",
                    arena_printf(out->arena, "%zu more changed; --top 0 shows all.", count - top));
}

static void print_functions(struct report_buffer *out, const struct diff *diff, size_t top)
{
    const char *const measures[ORDERS] = {arena_printf(out->arena, "own %s", diff->event),
                                          arena_printf(out->arena, "total %s", diff->event),
                                          "calls"};

    if (!diff->functions.count) {
        report_wrap(out, STYLE_PLAIN, "  ",
                    arena_printf(out->arena, "No function's %s changed.", measures[diff->measure]));
        return;
    }
    report_wrap(out, STYLE_PLAIN, "  ",
                arena_printf(out->arena, "The functions' %s:", measures[diff->measure]));
    print_largest(out, &diff->functions, "function", top);
    if (!diff->lines.count)
        return;
    report_wrap(out, STYLE_PLAIN, "  ",
                arena_printf(out->arena, "Their lines' %s:", measures[ORDER_SELF]));
    print_largest(out, &diff->lines, "line", top);
}

static void print_csv_rows(struct report_buffer *out, const char *kind, const change_vec *changes)
{
    VEC_FOR (change, changes) {
        csv_begin(out, kind);
        csv_text(out, change->name);
        csv_number(out, change->has_before, change->before);
        csv_number(out, change->has_after, change->after);
        csv_text(out, change->unit);
        csv_text(out, change->file);
        csv_text(out, change->event);
        csv_end(out);
    }
}

void diff_report(struct report_buffer *out, enum report_format format, const struct diff *diff,
                 size_t top)
{
    static const char *const kinds[ORDERS] = {"function", "function-total", "function-calls"};

    if (format == FORMAT_JSON) {
        document_print(out, diff_document(out->arena, diff), false);
    } else if (format == FORMAT_CSV) {
        print_remarks(out, &(string_vec){0}, &diff->warnings);
        csv_begin(out, "kind,name,old,new,unit,file,event");
        csv_end(out);
        print_csv_rows(out, "event", &diff->events);
        print_csv_rows(out, kinds[diff->measure], &diff->functions);
        print_csv_rows(out, "line", &diff->lines);
    } else {
        report_heading(
            out, arena_printf(out->arena, "Changes from %s to %s", diff->old_file, diff->new_file));
        changes_print(out, &diff->events, diff->events.count,
                      (const char *[]){"event", "old", "new"});
        if (diff->has_functions)
            print_functions(out, diff, top);
        report_warnings(out, &diff->warnings);
    }
}
