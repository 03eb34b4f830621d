#include "analyze/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void refuse(struct value *sum, struct reason reason)
{
    if (!sum->reason.cause)
        *sum = (struct value){
            .name = sum->name, .unit = sum->unit, .status = STATUS_UNAVAILABLE, .reason = reason};
}

static void refuse_absence(struct arena *arena, const struct merged *m, struct value *sum)
{
    refuse(sum, reason_of(arena_printf(arena, "it is missing from %s",
                                       m->origins.items[sum->samples.count].file),
                          "count the same events everywhere"));
}

static void add_value(struct arena *arena, struct merged *m, struct value *sum,
                      const struct value *value, bool has_same_model)
{
    const char *file = m->origins.items[m->results].file;

    if (!sum->name)
        *sum = (struct value){.name = arena_keep(arena, value->name),
                              .unit = arena_keep(arena, value->unit),
                              .source = value->source,
                              .scope = value->scope,
                              .via = arena_keep(arena, value->via),
                              .formula = arena_keep(arena, value->formula)};
    if (sum->reason.cause)
        return;
    if (sum->samples.count < m->results)
        refuse_absence(arena, m, sum);
    else if (value->reason.cause)
        refuse(sum, reason_prefix(arena, arena_printf(arena, "in %s", file), value->reason));
    else if (value->source != sum->source || value->scope != sum->scope ||
             (value->source == SOURCE_MODELLED && !has_same_model))
        refuse(sum, reason_of(arena_printf(
                                  arena, "its source, scope or cache model in %s is not that in %s",
                                  file, m->origins.items[0].file),
                              "count it the same way everywhere"));
    if (sum->reason.cause)
        return;
    sum->status = MAX(sum->status, value->status);
    sum->match = MAX(sum->match, value->match);
    VEC_ADD(arena, &sum->samples, value->number);
}

static void note_origin(struct arena *arena, struct merged *m, const char *file,
                        const struct result *result)
{
    bool *has_rank =
        result->run.rank < 0 ? NULL : MAP_GET(arena, &m->ranks, result->run.rank, bool);

    VEC_ADD(arena, &m->origins,
            (struct origin){file, arena_keep(arena, result->run.host), result->run.rank});
    if (has_rank && *has_rank && !m->repeats++)
        m->first_repeat = file;
    if (has_rank)
        *has_rank = true;
    if (result_status(result) && !m->failures++)
        m->first_failure = file;
    if (!m->results)
        m->cache_model = arena_keep(arena, result->run.cache_model);
    VEC_FOR (warning, &result->run.warnings)
        if (m->warnings.count < 4)
            VEC_ADD(arena, &m->warnings, arena_printf(arena, "in %s: %s", file, *warning));
}

void merge_add(struct arena *arena, struct merged *m, const char *file, const struct result *result)
{
    struct value elapsed = result_time(result, TIME_ELAPSED);

    note_origin(arena, m, file, result);
    if (arena->failed)
        return;

    bool has_same_model = strcmp(m->cache_model ? m->cache_model : "",
                                 result->run.cache_model ? result->run.cache_model : "") == 0;
    add_value(arena, m, &m->elapsed.sum, &elapsed, true);
    VEC_FOR (value, &result->counts.values) {
        size_t *after = map_value(
            map_entry(arena, &m->positions, value->name, strlen(value->name), sizeof(size_t)));

        if (!after || (!*after && !VEC_ADD(arena, &m->values, (struct merged_value){0})))
            return;
        *after = *after ? *after : m->values.count;

        /* An event that was asked for twice is merged once. */
        struct value *sum = &m->values.items[*after - 1].sum;
        if (sum->samples.count <= m->results)
            add_value(arena, m, sum, value, has_same_model);
    }
    m->results++;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void find_outlier(struct arena *arena, const struct merged *m, struct merged_value *value)
{
    const number_vec *samples = &value->sum.samples;
    double *sorted = arena_array(arena, samples->count, sizeof(double));

    if (!sorted || !samples->count || !number_is_less(value->min, value->max))
        return;
    for (size_t i = 0; i < samples->count; i++)
        sorted[i] = number_to_double(samples->items[i]);
    qsort(sorted, samples->count, sizeof(double), by_size);

    double twice_median = sorted[(samples->count - 1) / 2] + sorted[samples->count / 2];
    bool is_high = sorted[0] + sorted[samples->count - 1] >= twice_median;
    size_t at = 0;

    value->outlying = is_high ? value->max : value->min;
    while (is_high ? number_is_less(samples->items[at], value->max)
                   : number_is_less(value->min, samples->items[at]))
        at++;
    value->has_outlier = true;
    value->outlier = m->origins.items[at];
}

static void finish_value(struct arena *arena, const struct merged *m, struct merged_value *value)
{
    struct value *sum = &value->sum;

    if (!sum->reason.cause && sum->samples.count < m->results)
        refuse_absence(arena, m, sum);
    if (sum->reason.cause)
        return;

    struct spread spread = spread_of(&sum->samples);
    *value = (struct merged_value){
        .sum = *sum, .has_spread = true, .min = spread.min, .max = spread.max, .mean = spread.mean};
    find_outlier(arena, m, value);
    VEC_FOR (sample, &sum->samples)
        if (!number_apply('+', sum->number, *sample, &sum->number))
            refuse(sum, reason_of("the sum is too large", "merge fewer results"));
    sum->samples = (number_vec){0};
    if (value_is_ratio(sum)) {
        sum->status = STATUS_UNAVAILABLE;
        sum->reason =
            reason_of("ratios do not add up", "see the mean, or merge the events that it divides");
    }
}

void merge_finish(struct arena *arena, struct merged *m)
{
    if (arena->failed)
        return;
    finish_value(arena, m, &m->elapsed);
    VEC_FOR (value, &m->values)
        finish_value(arena, m, value);
    if (m->failures)
        VEC_ADD(arena, &m->warnings,
                arena_printf(arena, "%zu of the runs failed, the first in %s", m->failures,
                             m->first_failure));
    if (m->repeats)
        VEC_ADD(
            arena, &m->warnings,
            arena_printf(arena,
                         "%zu of the results repeat a rank, the first in %s; are they of one job?",
                         m->repeats, m->first_repeat));
}
