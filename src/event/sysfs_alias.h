/* The events that PMUs publish in sysfs, which perf calls aliases. Private to event/. */
#pragma once

#include "event/terms.h"

void sysfs_describe(const struct spec *spec, struct event_def *def);

/* Applies the definition, the scale and the unit that the PMU publishes for `name`. */
int sysfs_apply_alias(const struct term_target *t, const char *name, const struct spec *spec,
                      struct word typed);

/* Adds one PMU's event to a sum over several. Fails unless the PMUs are alike. */
int sysfs_add_unit(struct machine *machine, const struct spec *spec, const struct event_def *unit,
                   struct event_def *def, struct error *error);

/* Accepts a core's event where there is no PMU. The plan will say why it has no count. */
resolver sysfs_on_missing_core;
