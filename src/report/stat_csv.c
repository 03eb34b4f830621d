#include <inttypes.h>
#include <string.h>

#include "report/escape.h"
#include "report/stat.h"

/* Where a line belongs. */
struct place {
    const struct result *result; /* NULL in a tick */
    const struct tick *tick;
    const struct counts *counts;
    const struct row *row; /* NULL for a total */
};

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static void put_text(struct page *page, const char *text)
{
    text = text ? escape_for_terminal(page->arena, text) : "";

    char first = text[strspn(text, " ")];
    bool is_quoted = strpbrk(text, ",;\"");

    fputs(is_quoted ? ",\"" : ",", page->stream);
    if (first && strchr("=+-@", first))
        fputc('\'', page->stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', page->stream);
        fputc(*text, page->stream);
    }
    if (is_quoted)
        fputc('"', page->stream);
}

static void put_number(struct page *page, bool is_known, struct number number)
{
    fputc(',', page->stream);
    if (is_known && number.is_real)
        fprintf(page->stream, "%.15g", number.real);
    else if (is_known)
        fprintf(page->stream, "%" PRId64, number.integer);
}

static void put_count(struct page *page, bool is_known, uint64_t count)
{
    put_number(page, is_known, number_of_count(count));
}

void stat_csv_header(struct page *page)
{
    fputs("kind,name,value,unit,status,source,scope,via,match,reason,raw,enabled_ns,running_ns,"
          "time_ns,cpu,tid,thread,pmu,elapsed_ns,user_ns,system_ns,max_rss_bytes\r\n",
          page->stream);
}

static void put_place(struct page *page, const struct place *at, const char *pmu)
{
    const struct resources none = {0};
    bool has_resources = at->result && at->result->has_resources && !at->row && !pmu;
    const struct resources *used = has_resources ? &at->result->resources : &none;
    long id = at->row ? at->row->id : -1;

    put_count(page, at->tick, at->tick ? (uint64_t)at->tick->time_ns : 0);
    put_count(page, at->counts->has_cpus && id >= 0, (uint64_t)id);
    put_count(page, at->counts->has_threads && id >= 0, (uint64_t)id);
    put_text(page, at->row ? at->row->name : NULL);
    put_text(page, pmu);
    put_count(page, at->tick || at->result->has_elapsed,
              (uint64_t)(at->tick ? at->tick->length_ns : at->result->elapsed_ns));
    put_count(page, has_resources, (uint64_t)used->user_ns);
    put_count(page, has_resources, (uint64_t)used->system_ns);
    put_count(page, has_resources, (uint64_t)used->max_rss_bytes);
}

static void put_line(struct page *page, const struct place *at, const struct value *value,
                     const char *pmu)
{
    const char *breakdown = pmu                    ? "part"
                            : !at->row             ? NULL
                            : at->counts->has_cpus ? "cpu"
                                                   : "thread";

    if (at->tick)
        fprintf(page->stream, "interval%s%s", breakdown ? "-" : "", breakdown ? breakdown : "");
    else
        fputs(breakdown ? breakdown : "total", page->stream);
    put_text(page, value->name);
    put_number(page, value->status != STATUS_UNAVAILABLE, value->number);
    put_text(page, value->unit);
    put_text(page, status_name(value->status));
    put_text(page, source_name(value->source));
    put_text(page, scope_name(value->scope));
    put_text(page, value->via);
    put_text(page, match_name(value->match));
    put_text(page, value_reason(page->arena, value));
    put_count(page, value->has_raw, value->raw);
    put_count(page, value->has_times, value->enabled);
    put_count(page, value->has_times, value->running);
    put_place(page, at, pmu);
    fputs("\r\n", page->stream);
}

static void put_counts(struct page *page, struct place at)
{
    VEC_FOR (value, &at.counts->values) {
        put_line(page, &at, value, NULL);
        VEC_FOR (part, &value->parts) {
            struct value share = *value;

            share.status = part->status;
            share.number = part->number;
            share.has_raw = share.has_times = false;
            put_line(page, &at, &share, part->pmu);
        }
    }
    VEC_FOR (row, &at.counts->rows) {
        at.row = row;
        VEC_FOR (value, &row->values)
            put_line(page, &at, value, NULL);
    }
}

void stat_csv(struct page *page, const struct result *result)
{
    put_counts(page, (struct place){.result = result, .counts = &result->counts});
}

void stat_csv_tick(struct page *page, const struct tick *tick)
{
    put_counts(page, (struct place){.tick = tick, .counts = &tick->counts});
}
