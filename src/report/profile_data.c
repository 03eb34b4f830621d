/* Writes a profile as CSV and as folded stacks. */
#include <inttypes.h>

#include "format/csv.h"
#include "format/escape.h"
#include "format/print_error.h"
#include "report/profile.h"
#include "result/profile_events.h"
#include "result/profile_stacks.h"
#include "result/profile_timeline.h"

void profile_add_timeline_rows(struct arena *arena, const struct profile_report *report,
                               profile_row_vec *rows)
{
    if (!report->view.shows_timeline)
        return;

    profile_row_vec slices = profile_timeline_rows(arena, report->profile, 0);
    VEC_FOR (slice, &slices)
        VEC_ADD(arena, rows, *slice);
}

static void put_row(struct report_buffer *out, const struct profile *profile,
                    const struct profile_row *row)
{
    csv_begin(out, row_kind_names[row->kind]);
    csv_text(out, row->address
                      ? arena_printf(out->arena, "%" PRIx64 ": %s", row->address, row->name)
                      : row->name);
    csv_count(out, row->has_self, row->self);
    csv_count(out, row->has_total, row->total);
    csv_text(out, row->file);
    csv_count(out, row->line || row->kind == ROW_LINE, row->line);
    csv_text(out, profile->event.name);
    csv_text(out, profile->event.unit);
    csv_text(out, source_names[profile->event.source]);
    csv_text(out, scope_names[profile->event.scope]);
    csv_count(out, row->longest, row->waits);
    csv_count(out, row->longest, row->longest);
    csv_count(out, row->is_timed, row->from);
    csv_count(out, row->is_timed, row->to);
    csv_count(out, row->has_calls || (row->function && profile->call_graph == CALLS_EXACT),
              row->calls);
    csv_end(out);
}

void profile_csv(struct report_buffer *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    struct profile_view view = report->view;
    const string_vec none = {0};

    /* Scripts add up the rows of functions, and inlined code is part of those. */
    view.hides_inlined = true;

    profile_row_vec rows =
        report->has_answers ? report->answers : profile_rows(out->arena, profile, &view, 0);
    profile_add_timeline_rows(out->arena, report, &rows);
    print_remarks(out, &profile->event.notes, &none);
    print_remarks(out, &report->notes, &none);
    print_remarks(out, &profile->run.notes, &profile->run.warnings);
    csv_begin(out, "kind,name,value,total,file,line,event,unit,source,scope,waits,longest_ns,from_"
                   "ns,to_ns,calls");
    csv_end(out);
    VEC_FOR (row, &rows)
        put_row(out, profile, row);
    for (size_t i = 1; i < profile_event_count(profile) && !report->has_answers; i++) {
        struct profile other = profile_of_event(out->arena, profile, i);

        rows = profile_rows(out->arena, &other, &view, 0);
        VEC_FOR (row, &rows)
            put_row(out, &other, row);
    }
}

/* The format has no way to quote its separator. */
static const char *folded_name(struct arena *arena, const char *name)
{
    char *copy = (char *)arena_keep(arena, escape_for_terminal(arena, name));

    for (char *at = copy; *at; at++)
        if (*at == ';')
            *at = ':';
    return copy;
}

void profile_folded(struct report_buffer *out, const struct profile_report *report)
{
    struct named_stacks named = profile_named_stacks(
        out->arena, report->profile, stack_naming_of(report->profile, &report->view, false));

    VEC_FOR (frame, &named.frames)
        frame->name = folded_name(out->arena, frame->name);
    VEC_FOR (stack, &named.stacks) {
        for (size_t i = 0; i < stack->depth; i++) {
            fputs(i ? ";" : "", out->stream);
            fputs(named.frames.items[stack->frames[i]].name, out->stream);
        }
        fprintf(out->stream, " %" PRIu64 "\n", stack->weight);
    }
}
