#include "analyze/merge.h"

#include <hwcount.h>
#include <string.h>
#include <sys/param.h>

#include "analyze/conditions.h"
#include "analyze/merge_remarks.h"
#include "analyze/merge_samples.h"

struct region_state {
    size_t position;                  /* Its place in merged->regions. */
    size_t first_origin, last_origin; /* The first and the latest result that had it. */
};

struct merge_state {
    VEC(struct origin) origins;
    struct map positions;               /* Maps an event's name to one more than its position. */
    struct map regions;                 /* Maps a region's name to its region_state. */
    const char *cache_model, *settings; /* Those of the first result. */
    struct merge_remarks remarks;
};

/* The totals or one region of the result that is being added. */
struct addition {
    struct arena *arena;
    struct merge_state *state;
    const char *file;
    bool has_same_model, has_same_settings;
    size_t earlier;         /* How many results had these totals or this region before. */
    const char *first_file; /* The first of them, or this file. */
};

static void refuse(struct value *sum, struct reason reason)
{
    if (sum->reason.cause)
        return;
    *sum = (struct value){.name = sum->name,
                          .label = sum->label,
                          .parent = sum->parent,
                          .unit = sum->unit,
                          .status = STATUS_UNAVAILABLE,
                          .reason = reason};
}

static void refuse_as_missing(struct arena *arena, struct value *sum, const char *file)
{
    if (!sum->reason.cause)
        refuse(sum, reason_of(arena_printf(arena, "it is missing from %s", file),
                              "count the same events everywhere"));
}

static struct value describe_sum(struct arena *arena, const struct value *value)
{
    return (struct value){.name = arena_keep(arena, value->name),
                          .label = arena_keep(arena, value->label),
                          .parent = arena_keep(arena, value->parent),
                          .filter = arena_keep(arena, value->filter),
                          .unit = arena_keep(arena, value->unit),
                          .source = value->source,
                          .scope = value->scope,
                          .via = arena_keep(arena, value->via),
                          .formula = arena_keep(arena, value->formula),
                          .is_own_metric = value->is_own_metric,
                          .is_ratio = value->is_ratio};
}

/* Returns what makes the two unfit to be added, or NULL. */
static const char *difference(const struct addition *add, const struct value *sum,
                              const struct value *value)
{
    if (value->source != sum->source || value->scope != sum->scope ||
        (value->source == SOURCE_MODELLED && !add->has_same_model))
        return "source, scope or cache model";
    if (!add->has_same_settings)
        return "--inside, --delay, --no-inherit or simulated CPU";
    if (!texts_equal(value->unit, sum->unit) || !texts_equal(value->filter, sum->filter) ||
        (sum->is_own_metric && !texts_equal(value->formula, sum->formula)))
        return "unit, filter or formula";
    return NULL;
}

static void keep_note(struct arena *arena, struct value *sum, const char *note)
{
    VEC_FOR (known, &sum->notes)
        if (strcmp(*known, note) == 0)
            return;
    VEC_ADD(arena, &sum->notes, arena_keep(arena, note));
}

static void add_value(const struct addition *add, struct merged_value *merged,
                      const struct value *value)
{
    struct arena *arena = add->arena;
    struct value *sum = &merged->sum;

    if (!merged->samples) {
        *sum = describe_sum(arena, value);
        merged->samples = ARENA_NEW(arena, struct merge_samples);
        if (add->earlier)
            refuse_as_missing(arena, sum, add->first_file);
    }
    /* An event that was asked for twice is merged once. */
    if (sum->reason.cause || !merged->samples || merged->samples->count > add->earlier)
        return;
    if (value->reason.cause) {
        refuse(sum, reason_prefix(arena, arena_printf(arena, "in %s", add->file), value->reason));
        return;
    }

    const char *what = difference(add, sum, value);
    if (what) {
        refuse(sum, reason_of(arena_printf(arena, "its %s in %s is not that in %s", what, add->file,
                                           add->first_file),
                              "count it the same way everywhere"));
        return;
    }
    if (!texts_equal(value->via, sum->via))
        keep_note(arena, sum, "not every result counted it through the same event or formula");
    VEC_FOR (note, &value->notes)
        keep_note(arena, sum, *note);
    sum->status = MAX(sum->status, value->status);
    sum->match = MAX(sum->match, value->match);
    samples_add(arena, merged->samples, value->number, add->state->origins.count - 1);
}

static bool extend(struct arena *arena, merged_value_vec *values, size_t count)
{
    while (values->count < count)
        if (!VEC_ADD(arena, values, (struct merged_value){0}))
            return false;
    return true;
}

/* A region's values are those of `totals`, in the same order. */
static void add_values(const struct addition *add, merged_value_vec *merged,
                       const value_vec *values, const value_vec *totals)
{
    struct map *positions = &add->state->positions;

    for (size_t i = 0; i < values->count && i < totals->count; i++) {
        const char *name = totals->items[i].name;
        size_t *after =
            map_value(map_entry(add->arena, positions, name, strlen(name), sizeof(size_t)));

        if (after && !*after)
            *after = positions->entries.count;
        if (!after || !extend(add->arena, merged, *after))
            return;
        add_value(add, &merged->items[*after - 1], &values->items[i]);
    }
    VEC_FOR (value, merged)
        if (value->samples && value->samples->count <= add->earlier)
            refuse_as_missing(add->arena, &value->sum, add->file);
}

static struct merged_region *find_region(struct merged *merged, const char *name)
{
    const struct region_state *state = map_find(&merged->state->regions, name, strlen(name));

    return state ? &merged->regions.items[state->position] : NULL;
}

static bool lies_within(const row_vec *regions, const struct row *region, const char *name)
{
    const char *parent = region->parent;

    for (int depth = 0; parent && depth <= HWCOUNT_REGION_DEPTH_MAX; depth++) {
        const char *next = NULL;

        if (strcmp(parent, name) == 0)
            return true;
        VEC_FOR (other, regions)
            if (strcmp(other->name, parent) == 0)
                next = other->parent;
        parent = next;
    }
    return false;
}

/* Moves the region up the tree until its parent encloses it in this result too. */
static void agree_on_parent(struct merged *merged, struct merged_region *region,
                            const row_vec *regions, const struct row *row)
{
    for (int depth = 0; region->parent && !lies_within(regions, row, region->parent); depth++) {
        const struct merged_region *parent = find_region(merged, region->parent);

        region->parent = parent && depth < HWCOUNT_REGION_DEPTH_MAX ? parent->parent : NULL;
    }
}

static void add_region(struct addition add, struct merged *merged, const struct counts *counts,
                       const struct row *row)
{
    struct merge_state *state = merged->state;
    struct map_entry *entry = map_entry(add.arena, &state->regions, row->name, strlen(row->name),
                                        sizeof(struct region_state));
    struct region_state *known = map_value(entry);

    if (!known)
        return;
    if (state->regions.entries.count > merged->regions.count) {
        *known = (struct region_state){.position = merged->regions.count,
                                       .first_origin = merged->results};
        if (!VEC_ADD(
                add.arena, &merged->regions,
                (struct merged_region){entry->key, .parent = arena_keep(add.arena, row->parent)}))
            return;
    }

    struct merged_region *region = &merged->regions.items[known->position];
    /* Only a file that was edited can name a region twice. */
    if (region->results && known->last_origin == merged->results)
        return;
    known->last_origin = merged->results;
    agree_on_parent(merged, region, &counts->regions, row);
    add.earlier = region->results++;
    add.first_file = state->origins.items[known->first_origin].file;
    region->calls += row->calls;
    add_values(&add, &region->values, &row->values, &counts->values);
}

/* Returns a text that differs between results that counted different parts of their runs. */
static const char *settings_of(struct arena *arena, const struct result *result)
{
    const char *inside = inside_text(arena, &result->run);
    const char *cpu = result->run.engine.cpu;

    return arena_printf(arena, "%d %lld %s\n%s", result->no_inherit, (long long)result->delay_ns,
                        cpu ? cpu : "", inside ? inside : "");
}

void merge_add(struct arena *arena, struct merged *merged, const char *file,
               const struct result *result)
{
    const struct run_info *run = &result->run;
    struct value elapsed = result_time(result, TIME_ELAPSED);

    if (!merged->state)
        merged->state = ARENA_NEW(arena, struct merge_state);

    struct merge_state *state = merged->state;
    if (arena->failed || !VEC_ADD(arena, &state->origins,
                                  (struct origin){file, arena_keep(arena, run->host), run->rank}))
        return;

    const char *settings = settings_of(arena, result);
    if (!merged->results) {
        state->cache_model = arena_keep(arena, run->cache_model);
        state->settings = settings;
    }
    remarks_add(arena, &state->remarks, file, result);

    const struct addition add = {.arena = arena,
                                 .state = state,
                                 .file = file,
                                 .has_same_model =
                                     texts_equal(state->cache_model, run->cache_model),
                                 .has_same_settings = texts_equal(state->settings, settings),
                                 .earlier = merged->results,
                                 .first_file = state->origins.items[0].file};
    add_value(&add, &merged->elapsed, &elapsed);
    add_values(&add, &merged->values, &result->counts.values, &result->counts.values);
    merged->has_regions |= result->counts.has_regions;
    for (size_t i = 0; i < result->counts.regions.count && !arena->failed; i++)
        add_region(add, merged, &result->counts, &result->counts.regions.items[i]);
    merged->results++;
}

static void finish_value(struct arena *arena, const struct merge_state *state,
                         struct merged_value *value)
{
    const struct merge_samples *samples = value->samples;
    struct value *sum = &value->sum;

    if (!sum->reason.cause && samples->is_sum_too_large)
        refuse(sum, reason_of("the sum is too large", "merge fewer results"));
    if (sum->reason.cause)
        return;
    sum->number = samples->sum;
    value->has_spread = true;
    value->min = samples->min;
    value->max = samples->max;
    value->mean = samples_mean(samples);
    value->has_outlier = number_is_less(value->min, value->max);
    if (value->has_outlier) {
        bool is_max = samples_outlier_is_max(arena, samples);

        value->outlying = is_max ? value->max : value->min;
        value->outlier = state->origins.items[is_max ? samples->max_origin : samples->min_origin];
    }
    if (sum->is_ratio) {
        sum->status = STATUS_UNAVAILABLE;
        sum->reason =
            reason_of("ratios do not add up", "see the mean, or merge the events that it divides");
    }
}

static void finish_region(struct arena *arena, struct merged *merged, struct merged_region *region)
{
    const struct merge_state *state = merged->state;
    const struct region_state *known =
        map_find(&state->regions, region->name, strlen(region->name));

    if (!extend(arena, &region->values, merged->values.count))
        return;
    if (region->parent && !find_region(merged, region->parent))
        region->parent = NULL;
    for (size_t i = 0; i < merged->values.count; i++) {
        struct merged_value *value = &region->values.items[i];
        const struct value *total = &merged->values.items[i].sum;

        if (!value->samples) {
            value->sum = (struct value){.name = total->name, .unit = total->unit};
            refuse_as_missing(arena, &value->sum, state->origins.items[known->first_origin].file);
        }
        finish_value(arena, state, value);
    }
}

void merge_finish(struct arena *arena, struct merged *merged)
{
    if (arena->failed || !merged->results)
        return;
    finish_value(arena, merged->state, &merged->elapsed);
    VEC_FOR (value, &merged->values)
        finish_value(arena, merged->state, value);
    VEC_FOR (region, &merged->regions)
        finish_region(arena, merged, region);
    remarks_finish(arena, &merged->state->remarks, &merged->warnings, &merged->notes);
}
