#include "result/repeats.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "count/reading_table.h"
#include "result/ratios.h"

struct region_sums {
    size_t index; /* In the result's regions. */
    unsigned runs;
    uint64_t calls;
    struct reading readings[];
};

/* A mean of the runs that happened to give a number would be no mean of the runs. */
static void refuse(struct arena *arena, struct value *total, struct reason reason)
{
    if (!total->reason.cause)
        *total = value_without_number(total, reason_copy(arena, reason));
}

static void add_part(struct arena *arena, struct value *total, struct part part)
{
    struct part *known = NULL;

    VEC_FOR (each, &total->parts)
        if (strcmp(each->pmu, part.pmu) == 0)
            known = each;
    if (!known &&
        VEC_ADD(arena, &total->parts, (struct part){.pmu = part.pmu, .status = part.status}))
        known = &total->parts.items[total->parts.count - 1];
    if (!known || part.status == STATUS_UNAVAILABLE)
        return;
    known->status = known->runs++ ? MAX(known->status, part.status) : part.status;
    known->sum += number_to_double(part.number);
    known->time_share_sum += part.time_share;
}

static void add_values(struct arena *arena, value_vec *totals, struct reading *sums,
                       const value_vec *values)
{
    for (size_t i = 0; i < totals->count && i < values->count; i++) {
        const struct value *value = &values->items[i];
        struct value *total = &totals->items[i];

        for (size_t j = 0; j < value->parts.count; j++)
            add_part(arena, total, value->parts.items[j]);
        if (value->reason.cause || total->reason.cause) {
            __typeof__(total->parts) parts = total->parts;

            refuse(arena, total, value->reason);
            /* A ratio of one kind of core, such as a top-down node, holds even with no total. */
            total->parts = total->is_ratio ? parts : (__typeof__(parts)){0};
            continue;
        }
        total->status = MAX(total->status, value->status);
        /* If the runs disagree, the mean may lie on either side. */
        if (!value->threshold ||
            (total->threshold && strcmp(total->threshold, value->threshold) != 0))
            total->threshold = NULL;
        VEC_ADD(arena, &total->samples, value->number);
        reading_add(&sums[i],
                    (struct reading){.count = value->raw, value->enabled, value->running});
    }
}

static void add_remarks(struct arena *arena, string_vec *total, const string_vec *remarks)
{
    enum { MAX_REMARKS = 8 };

    VEC_FOR (remark, remarks)
        if (total->count < MAX_REMARKS && !name_find(total, *remark))
            VEC_ADD(arena, total, arena_keep(arena, *remark));
}

/* Its values will be refused, so they take only their names, from the totals. */
static bool add_late_region(struct arena *arena, struct counts *total, const struct row *region)
{
    struct row row = {.id = -1,
                      .name = arena_keep(arena, region->name),
                      .parent = arena_keep(arena, region->parent)};

    VEC_FOR (value, &total->values)
        VEC_ADD(arena, &row.values, *value);
    VEC_FOR (value, &row.values) {
        value->samples = (number_vec){0};
        value->parts = (__typeof__(value->parts)){0};
    }
    return VEC_ADD(arena, &total->regions, row);
}

static void add_region(struct arena *arena, struct repeats *repeats, const struct row *region,
                       size_t index)
{
    struct counts *total = &repeats->result.counts;
    struct region_sums *sums =
        map_value(map_entry(arena, &repeats->regions, region->name, strlen(region->name),
                            sizeof(*sums) + total->values.count * sizeof(struct reading)));

    if (!sums)
        return;
    if (!sums->runs) {
        sums->index = repeats->added == 1 ? index : total->regions.count;
        if (repeats->added > 1 && !add_late_region(arena, total, region))
            return;
    }

    struct row *row = &total->regions.items[sums->index];
    sums->runs++;
    sums->calls += region->calls;
    if (row->parent && (!region->parent || strcmp(row->parent, region->parent) != 0))
        row->parent = NULL;
    add_values(arena, &row->values, sums->readings, &region->values);
}

static void refuse_irregular_regions(struct arena *arena, struct repeats *repeats)
{
    VEC_FOR (entry, &repeats->regions.entries) {
        const struct region_sums *sums = (*entry)->value;

        if (sums->runs == repeats->added || arena->failed)
            continue;
        VEC_FOR (value, &repeats->result.counts.regions.items[sums->index].values)
            refuse(arena, value,
                   reason_of("not every run entered this region",
                             "count one run, or make the runs alike"));
    }
}

void repeats_add(struct arena *arena, struct repeats *repeats, const struct result *run)
{
    struct result *total = &repeats->result;

    if (!repeats->added) {
        *total = *run;
        repeats->sums = arena_array(arena, run->counts.values.count, sizeof(struct reading));
    }
    if (!repeats->sums)
        return;
    total->runs = ++repeats->added;
    for (size_t i = 0; i < run->counts.regions.count; i++)
        add_region(arena, repeats, &run->counts.regions.items[i], i);
    counts_index_regions(arena, &total->counts);
    refuse_irregular_regions(arena, repeats);
    add_values(arena, &total->counts.values, repeats->sums, &run->counts.values);
    for (enum time time = 0; time < TIMES; time++)
        if (result_has_time(run, time))
            VEC_ADD(arena, &total->time_samples[time],
                    (struct number){.integer = run->run.times[time]});
    if (repeats->added > 1)
        total->run.runs_with_survivors += run->run.runs_with_survivors;
    if (!result_status(total) || run->run.exit.signal)
        total->run.exit = run->run.exit;
    add_remarks(arena, &total->run.warnings, &run->run.warnings);
    total->run.used.threads |= run->run.used.threads;
    total->run.used.clock |= run->run.used.clock;
    total->run.used.random_bytes |= run->run.used.random_bytes;
    total->run.used.turns |= run->run.used.turns;
    total->run.used.outside |= run->run.used.outside;
    total->run.used.lost_order |= run->run.used.lost_order;
    add_remarks(arena, &total->run.notes, &run->run.notes);
}

static void take_means(value_vec *values, const struct reading *sums, unsigned added, unsigned runs)
{
    for (size_t i = 0; i < values->count; i++) {
        struct value *value = &values->items[i];

        value->ratio_label = NULL;
        /* An amount's parts must add up to its mean, and a ratio is unknown where nothing ran. */
        VEC_FOR (part, &value->parts) {
            if (part->runs)
                part->number = number_of_real(part->sum / (value->is_ratio ? part->runs : added));
            part->time_share = part->time_share_sum / added;
        }
        if (value->reason.cause)
            continue;
        value->samples.count = runs;
        value->number = spread_of(&value->samples).mean;
        value->raw = (sums[i].count + added / 2) / added;
        value->enabled = sums[i].enabled / added;
        value->running = sums[i].running / added;
        value_settle(value);
    }
}

void repeats_finish(struct repeats *repeats, const struct plan *plan, unsigned runs)
{
    struct result *result = &repeats->result;

    take_means(&result->counts.values, repeats->sums, repeats->added, runs);
    VEC_FOR (entry, &repeats->regions.entries) {
        const struct region_sums *sums = (*entry)->value;
        struct row *region = &result->counts.regions.items[sums->index];

        region->calls = (sums->calls + sums->runs / 2) / sums->runs;
        take_means(&region->values, sums->readings, repeats->added, runs);
        ratios_add(plan, &region->values, 0);
    }
    for (enum time time = 0; time < TIMES; time++) {
        if (!result->time_samples[time].count)
            continue;
        result->time_samples[time].count = runs;
        result->run.times[time] =
            (int64_t)(number_to_double(spread_of(&result->time_samples[time]).mean) + 0.5);
    }
    result->runs = runs;
    ratios_add(plan, &result->counts.values, result->run.times[TIME_ELAPSED] - result->delay_ns);
}
