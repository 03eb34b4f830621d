/* From the syntax of one event to what it means. */
#pragma once

#include "event/definition.h"

/*
 * A name that is known but cannot be counted is no error: it comes back with a `reason`.
 * A name that no resolver knows gives -ENOENT.
 */
int event_resolve(struct machine *machine, const struct spec *spec, struct event_def *def,
                  struct error *error);

/*
 * The same for an operand of a table's formula, whose native names are in hwcount's own tables.
 * `core` is the one kind of core that the formula is for, or NULL.
 */
int event_resolve_operand(struct machine *machine, const struct spec *spec, const struct pmu *core,
                          struct event_def *def, struct error *error);

/*
 * Appends a spec for each tracepoint that a pattern such as sched:sched_* matches. Appends nothing
 * for any other spec.
 */
void event_expand_pattern(struct machine *machine, const struct spec *spec, struct spec_list *list);
