/* A profile's call sites, where they have to be worked out from its paths. */
#pragma once

#include "result/profile.h"

/* They are exact unless paths are folded or cut short. Only exact paths have numbers of calls. */
call_site_vec profile_calls_of_paths(struct arena *arena, const struct profile *profile);

/* Adds up those that have the same thread, location and function. */
void call_sites_merge(struct arena *arena, call_site_vec *sites);
