#include "format/csv.h"
#include "report/stat.h"
#include "saved/value.h"

/* The result or tick, and the row or region, that a line is about. */
struct line_owner {
    const struct result *result; /* NULL in a tick */
    const struct tick *tick;
    const struct counts *counts;
    const struct row *row;    /* NULL for a total */
    const struct row *region; /* or NULL */
};

void stat_csv_header(struct report_buffer *out)
{
    csv_begin(out, "kind," VALUE_COLUMNS "," VALUE_DETAIL_COLUMNS
                   ",time_ns,cpu,tid,thread,pmu,elapsed_ns,user_ns,system_ns,max_rss_bytes,region,"
                   "calls,runs,stddev,ci95_low,ci95_high,min,max");
    csv_end(out);
}

static void put_spread(struct report_buffer *out, const number_vec *samples)
{
    struct spread spread = samples->count ? spread_of(samples) : (struct spread){0};

    csv_count(out, spread.count, spread.count);
    csv_real(out, spread.count > 1, spread_deviation(spread));
    csv_real(out, spread.interval.is_known, spread.interval.low);
    csv_real(out, spread.interval.is_known, spread.interval.high);
    csv_number(out, spread.count, spread.min);
    csv_number(out, spread.count, spread.max);
}

static void put_owner(struct report_buffer *out, const struct line_owner *at, const char *pmu)
{
    bool is_total = at->result && !at->row && !at->region && !pmu;
    long id = at->row ? at->row->id : -1;

    csv_count(out, at->tick, at->tick ? (uint64_t)at->tick->time_ns : 0);
    csv_count(out, at->counts->has_cpus && id >= 0, (uint64_t)id);
    csv_count(out, !at->counts->has_cpus && id >= 0, (uint64_t)id);
    csv_text(out, at->row ? at->row->name : NULL);
    csv_text(out, pmu);
    csv_count(out, at->tick || (at->result->run.has_elapsed && !at->region),
              (uint64_t)(at->tick ? at->tick->length_ns : at->result->run.times[TIME_ELAPSED]));
    for (enum time time = TIME_USER; time < TIMES; time++)
        csv_count(out, is_total && at->result->run.has_resources,
                  is_total ? (uint64_t)at->result->run.times[time] : 0);
    csv_text(out, at->region ? at->region->name : NULL);

    const struct row *called = at->row ? at->row : at->region;
    csv_count(out, at->region, called ? called->calls : 0);
}

/* Returns a kind such as "total", "thread" or "interval-cpu". */
static const char *kind_of_line(struct arena *arena, const struct line_owner *at, const char *pmu)
{
    const char *whole = NULL;

    if (at->region)
        whole = at->counts->are_benchmarks ? "benchmark" : "region";
    if (at->tick)
        whole = "interval";
    if (pmu)
        return arena_join(arena, whole, "-", "part");
    if (at->row)
        return arena_join(arena, whole, "-", at->counts->has_cpus ? "cpu" : "thread");
    return whole ? whole : "total";
}

static void put_line(struct report_buffer *out, const struct line_owner *at,
                     const struct value *value, const char *pmu)
{
    csv_begin(out, kind_of_line(out->arena, at, pmu));
    value_csv(out, VALUE_COLUMNS "," VALUE_DETAIL_COLUMNS, value);
    put_owner(out, at, pmu);
    put_spread(out, &value->samples);
    csv_end(out);
}

static void put_rows(struct report_buffer *out, struct line_owner at, const struct row *rows,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        at.row = &rows[i];
        VEC_FOR (value, &rows[i].values)
            put_line(out, &at, value, NULL);
    }
}

static void put_counts(struct report_buffer *out, struct line_owner at)
{
    VEC_FOR (value, &at.counts->values) {
        put_line(out, &at, value, NULL);
        VEC_FOR (part, &value->parts) {
            struct value share = *value;

            share.status = part->status;
            share.number = part->number;
            share.has_raw = share.has_times = false;
            put_line(out, &at, &share, part->pmu);
        }
    }
    put_rows(out, at, at.counts->rows.items, at.counts->rows.count);
    VEC_FOR (region, &at.counts->regions) {
        at.region = region;
        VEC_FOR (value, &region->values)
            put_line(out, &at, value, NULL);
        put_rows(out, at, region->threads, region->thread_count);
    }
}

void stat_csv(struct report_buffer *out, const struct result *result)
{
    put_counts(out, (struct line_owner){.result = result, .counts = &result->counts});
}

void stat_csv_tick(struct report_buffer *out, const struct tick *tick)
{
    put_counts(out, (struct line_owner){.tick = tick, .counts = &tick->counts});
}
