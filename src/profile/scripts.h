/* Turns a profile of a runtime into one of the script that it ran. */
#pragma once

#include "result/profile.h"
#include "symbols/runtimes.h"

/*
 * Keeps only the frames that are functions of a script, so that each is charged with what the
 * runtime and native code did for it. If there are none, it changes nothing, and warns.
 */
void profile_keep_scripts(struct arena *arena, struct profile *profile);

/* Returns the runtime that has most of the profile, and sets `amount` to what it has. */
enum runtime profile_runtime(const struct profile *profile, uint64_t *amount);

bool profile_names_scripts(const struct profile *profile);
