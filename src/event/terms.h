/* The terms between an event's slashes, as in cpu/event=0xc4,name=branches/. Private to event/. */
#pragma once

#include "event/resolvers.h"

/* An encoding that is being built for one PMU, and the event that it belongs to. */
struct term_target {
    struct machine *machine;
    const struct pmu *pmu; /* NULL for an event that has no PMU here. */
    struct encoding *encoding;
    struct event_def *def;
    struct error *error;
};

/* Applies a term of the PMU's format, or one that perf takes on any event. May return NOT_MINE. */
int term_apply(const struct term_target *target, const struct qualifier *term);

/* The same, but an unknown term is an error that lists the PMU's terms and events. */
int term_apply_or_fail(const struct term_target *target, const struct qualifier *term);

/*
 * Applies the terms that define an event in sysfs or in a vendor's file. A value of "?" must be
 * among the terms of `spec`. Errors point at `name`.
 */
int terms_apply_definition(const struct term_target *target, const char *definition,
                           const struct spec *spec, struct word name);

/* Is it one of the terms that perf takes on any event? */
bool term_is_common(const char *name);
