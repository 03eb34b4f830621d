/* A profile can hold several events. They share its functions, locations and threads. */
#pragma once

#include "base/error.h"
#include "result/profile_rows.h"

/* Events are numbered from 0, which is the profile's own. The others follow. */
static inline size_t profile_event_count(const struct profile *profile)
{
    return 1 + profile->other_events.count;
}

static inline const struct value *profile_event_at(const struct profile *profile, size_t index)
{
    return index ? &profile->other_events.items[index - 1].event : &profile->event;
}

/* Returns how many samples the leaves have, which only a profile with a timeline knows. */
uint64_t paths_samples(const call_path_vec *paths);

/* Returns the same profile with that event as its own. The rest keep their order. */
struct profile profile_of_event(struct arena *arena, const struct profile *profile, size_t index);

/* The same by the event's name, in place. It fails if the profile has no such event. */
int profile_choose_event(struct arena *arena, struct profile *profile, const char *name,
                         struct error *error);

/* As profile_rows(), with each row's `others`. Rows that only other events have come last. */
profile_row_vec profile_rows_of_all_events(struct arena *arena, const struct profile *profile,
                                           const struct profile_view *view, size_t top);

/* Returns a row's own amount of an event, or NO_AMOUNT. */
static inline uint64_t profile_row_amount(const struct profile_row *row, size_t event)
{
    if (!event)
        return row->self;
    return row->others ? row->others[event - 1] : NO_AMOUNT;
}

/* One of the ratios of eventdb/, such as a miss rate, of which the profile has both events. */
struct profile_ratio {
    size_t numerator, denominator;
    double factor;
    const char *label;
};
typedef VEC(struct profile_ratio) profile_ratio_vec;

profile_ratio_vec profile_ratios(struct arena *arena, const struct profile *profile);
