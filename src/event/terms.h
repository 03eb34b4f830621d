/* The terms between an event's slashes, as in cpu/event=0xc4,name=branches/. Private to event/. */
#pragma once

#include "event/resolver.h"

/* An encoding that is being built for one PMU, and the event that it belongs to. */
struct term_target {
    struct machine *machine;
    const struct pmu *pmu; /* NULL for an event that has no PMU here. */
    struct encoding *encoding;
    struct event_def *def;
    struct error *error;
};

/* Applies a term of the PMU's format, or one that perf takes on any event. */
int term_apply(const struct term_target *target, const struct qualifier *term);

/* Applies terms, such as cmask=1 or name=x, to an event that has been resolved. */
int event_apply_terms(struct machine *machine, const qualifier_vec *terms, struct event_def *def,
                      struct error *error);

/*
 * Applies the terms that define an event in sysfs or in a vendor's file. A value of "?" must be
 * among the terms of `spec`. Errors point at `name`.
 */
int terms_apply_definition(const struct term_target *target, const char *definition,
                           const struct spec *spec, struct word name);

/* Is it one of the terms that perf takes on any event? */
bool term_is_common(const char *name);
