#include "format/csv.h"
#include "report/stat.h"

/* Where a line belongs. */
struct place {
    const struct result *result; /* NULL in a tick */
    const struct tick *tick;
    const struct counts *counts;
    const struct row *row;    /* NULL for a total */
    const struct row *region; /* or NULL */
};

void stat_csv_header(struct page *page)
{
    csv_begin(page,
              "kind,name,value,unit,status,source,scope,via,match,reason,raw,enabled_ns,running_ns,"
              "time_ns,cpu,tid,thread,pmu,elapsed_ns,user_ns,system_ns,max_rss_bytes,region,calls,"
              "runs,stddev,ci95_low,ci95_high,min,max");
    csv_end(page);
}

void stat_csv_value(struct page *page, const struct value *value)
{
    csv_text(page, value->name);
    csv_number(page, value->status != STATUS_UNAVAILABLE, value->number);
    csv_text(page, value->unit);
    csv_text(page, status_names[value->status]);
    csv_text(page, source_names[value->source]);
    csv_text(page, scope_names[value->scope]);
}

static void put_spread(struct page *page, const number_vec *samples)
{
    struct spread spread = samples->count ? spread_of(samples) : (struct spread){0};

    csv_count(page, spread.count, spread.count);
    csv_real(page, spread.count > 1, spread_deviation(spread));
    csv_real(page, spread.interval.is_known, spread.interval.low);
    csv_real(page, spread.interval.is_known, spread.interval.high);
    csv_number(page, spread.count, spread.min);
    csv_number(page, spread.count, spread.max);
}

static void put_place(struct page *page, const struct place *at, const char *pmu)
{
    bool is_total = at->result && !at->row && !at->region && !pmu;
    long id = at->row ? at->row->id : -1;

    csv_count(page, at->tick, at->tick ? (uint64_t)at->tick->time_ns : 0);
    csv_count(page, at->counts->has_cpus && id >= 0, (uint64_t)id);
    csv_count(page, !at->counts->has_cpus && id >= 0, (uint64_t)id);
    csv_text(page, at->row ? at->row->name : NULL);
    csv_text(page, pmu);
    csv_count(page, at->tick || (at->result->has_elapsed && !at->region),
              (uint64_t)(at->tick ? at->tick->length_ns : at->result->times[TIME_ELAPSED]));
    for (enum time time = TIME_USER; time < TIMES; time++)
        csv_count(page, is_total && at->result->has_resources,
                  is_total ? (uint64_t)at->result->times[time] : 0);
    csv_text(page, at->region ? at->region->name : NULL);
    csv_count(page, at->region, at->row ? at->row->calls : at->region ? at->region->calls : 0);
}

static void put_line(struct page *page, const struct place *at, const struct value *value,
                     const char *pmu)
{
    const char *breakdown = pmu                    ? "part"
                            : !at->row             ? NULL
                            : at->counts->has_cpus ? "cpu"
                                                   : "thread";

    const char *whole = at->tick ? "interval" : at->region ? "region" : NULL;

    csv_begin(page, breakdown ? arena_join(page->arena, whole, "-", breakdown)
                    : whole   ? whole
                              : "total");
    stat_csv_value(page, value);
    csv_text(page, value->via);
    csv_text(page, match_names[value->match]);
    csv_text(page, value_reason(page->arena, value));
    csv_count(page, value->has_raw, value->raw);
    csv_count(page, value->has_times, value->enabled);
    csv_count(page, value->has_times, value->running);
    put_place(page, at, pmu);
    put_spread(page, &value->samples);
    csv_end(page);
}

static void put_rows(struct page *page, struct place at, const struct row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        at.row = &rows[i];
        VEC_FOR (value, &rows[i].values)
            put_line(page, &at, value, NULL);
    }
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
    put_rows(page, at, at.counts->rows.items, at.counts->rows.count);
    VEC_FOR (region, &at.counts->regions) {
        at.region = region;
        VEC_FOR (value, &region->values)
            put_line(page, &at, value, NULL);
        put_rows(page, at, region->threads, region->thread_count);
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
