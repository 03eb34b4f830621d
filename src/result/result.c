#include "result/result.h"

#include <string.h>

const char *const stability_names[STABILITIES] = {"off", "safe", "full"};
const char *const status_names[] = {"counted", "scaled", "unavailable"};
const char *const source_names[] = {NULL,       "rusage",    "software",
                                    "hardware", "simulated", "modelled"};
const char *const scope_names[] = {NULL, "user", "kernel", "all"};
const char *const match_names[] = {NULL, "exact", "approximate"};
const char *const time_keys[] = {"elapsed_ns", "user_ns", "system_ns", "max_rss_bytes"};

void value_refuse(struct value *value, struct reason reason)
{
    if (value->reason.cause)
        return;
    value->status = STATUS_UNAVAILABLE;
    value->reason = reason;
}

struct value value_without_number(const struct value *value, struct reason reason)
{
    return (struct value){.name = value->name,
                          .unit = value->unit,
                          .status = STATUS_UNAVAILABLE,
                          .reason = reason,
                          .formula = value->formula,
                          .modifiers = value->modifiers,
                          .is_own_metric = value->is_own_metric,
                          .label = value->label,
                          .filter = value->filter,
                          .parent = value->parent,
                          .level = value->level,
                          .is_ratio = value->is_ratio};
}

/* The value's notes start as the plan's, which later evaluations share. */
void value_add_note(struct arena *arena, struct value *value, const char *note)
{
    value->notes.capacity = value->notes.count;
    strings_intern(arena, &value->notes, note);
}

const char *value_strict_failure(struct arena *arena, const struct value *value)
{
    if (value->reason.cause)
        return reason_full_text(arena, value->reason);
    if (value->is_substitute && value->via)
        return arena_printf(arena, "only a substitute can be counted here: %s (%s)", value->via,
                            match_names[value->match]);
    if (value->is_substitute)
        return arena_printf(arena, "only rusage can tell here: %s", value->notes.items[0]);
    if (value->is_narrowed)
        return "only user mode can be counted here; add :u to ask for just that";
    return NULL;
}

void value_settle(struct value *value)
{
    value->number = value->is_ratio ? number_of_real(number_to_double(value->number))
                                    : number_whole(value->number);
}

struct value result_time(const struct result *result, enum time time)
{
    static const char *const names[TIMES] = {"elapsed", "user", "system", "peak memory"};
    struct value value = {.name = names[time], .unit = time == TIME_PEAK_MEMORY ? "bytes" : "ns"};

    if (!result_has_time(result, time)) {
        value.status = STATUS_UNAVAILABLE;
        value.reason =
            reason_of("it was not taken", "only a native run of a launched command has times");
        return value;
    }
    value.source = time == TIME_ELAPSED ? SOURCE_SOFTWARE : SOURCE_RUSAGE;
    value.scope = SCOPE_ALL;
    value.number.integer = result->run.times[time];
    value.samples = result->time_samples[time];
    return value;
}

string_vec result_all_notes(struct arena *arena, const struct result *result)
{
    string_vec notes = {0};

    VEC_FOR (note, &result->run.notes)
        VEC_ADD(arena, &notes, *note);
    VEC_FOR (value, &result->counts.values)
        VEC_FOR (note, &value->notes)
            VEC_ADD(arena, &notes, arena_join(arena, value->name, ": ", *note));
    return notes;
}

void counts_index_regions(struct arena *arena, struct counts *counts)
{
    for (size_t i = counts->region_positions.entries.count; i < counts->regions.count; i++) {
        const char *name = counts->regions.items[i].name;
        size_t *position = map_value(
            map_entry(arena, &counts->region_positions, name, strlen(name), sizeof(*position)));

        if (position)
            *position = i;
    }
}

void values_divide(value_vec *values, uint64_t divisor)
{
    VEC_FOR (value, values) {
        if (value->reason.cause || value->is_ratio)
            continue;
        value->number =
            number_whole(number_of_real(number_to_double(value->number) / (double)divisor));
        value->has_raw = false;
        VEC_FOR (function, &value->functions)
            function->count = (function->count + (int64_t)divisor / 2) / (int64_t)divisor;
    }
}
