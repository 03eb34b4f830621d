/* The resolver for each kind of name, and the helpers that they share. Private to event/. */
#pragma once

#include "base/suggest.h"
#include "event/definition.h"

enum { NOT_MINE = 1 };

/*
 * Returns 0, NOT_MINE, or a negative errno for a name of its own kind that is used wrongly. On
 * entry, def->pmu is NULL, or the one kind of core to resolve the name for.
 */
typedef int resolver(struct machine *machine, const struct spec *spec, struct event_def *def,
                     struct error *error);

resolver resolve_builtin, resolve_raw, resolve_sysfs, resolve_breakpoint, resolve_call,
    resolve_tracepoint, resolve_native, resolve_own_encoding;

/* Takes any event that has no slashes, by trying each of the others in turn. */
resolver resolve_name;

/* These look in the folder of event files that the user named, or in pmu-tools' cache. */
resolver resolve_named_vendor, resolve_cached_vendor;

/* These take an event that a PMU publishes, written without the PMU: a core's, or any other's. */
resolver resolve_core_alias, resolve_any_alias;

/* Takes a name that is shaped like a tracepoint's, while tracefs cannot be read to tell. */
resolver resolve_hidden_tracepoint;

/* Fails if the event has masks, from field `first` on, or qualifiers. */
int refuse_extras(const struct spec *spec, size_t first, struct error *error);

/* Hints at the right way to write modifiers, if `field` looks like a try at them. */
bool hint_modifiers(const char *field, struct error *error);

/* Reads `word` as a number up to `limit`. An error calls it `what`. */
int read_number(struct word word, const char *what, uint64_t limit, uint64_t *value,
                struct error *error);

/* Returns the name with its masks, as in "BR_INST_RETIRED:COND". */
const char *spec_native_name(struct arena *arena, const struct spec *spec);

/* Compares as name_equal() does, and takes '.' and ':' alike. */
bool native_name_equal(const char *a, const char *b);

/* Returns the cores to resolve a name for. A machine without a PMU has one, which is NULL. */
pmu_vec event_wanted_cores(struct machine *machine, const struct event_def *def);

/* Records that `pmu` counts the event with this encoding. It is NULL for a missing core PMU. */
void event_add_instance(struct machine *machine, struct event_def *def, const struct pmu *pmu,
                        struct encoding encoding);
