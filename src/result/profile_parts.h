/* Makes a profile of a part of another: a stretch of its time, or its busy or idle threads. */
#pragma once

#include "base/error.h"
#include "result/profile.h"

/* Keeps only the slices that reach into that stretch. Fails if there are none. */
int profile_cut_to_stretch(struct arena *arena, struct profile *profile, uint64_t from, uint64_t to,
                           struct error *error);

/* `length` is that of the whole recording. */
void profile_mark_idle_threads(struct profile *profile, uint64_t length);

/* Returns how many threads are idle if they would hide the others' waits, and otherwise 0. */
size_t profile_idle_threads(const struct profile *profile);

/* Returns the part that is in the idle threads, or in all the others. */
struct profile profile_of_threads(struct arena *arena, const struct profile *profile, bool idle);
