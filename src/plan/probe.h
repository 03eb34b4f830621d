/* Questions put to the kernel by opening counters on this thread. Only an open proves anything. */
#pragma once

#include "plan/counter.h"

/* Returns 0, or the negative errno of the open. */
int probe_counter(const struct counter *counter);

/* The same, but makes the counter exclude guests if the PMU demands that, as Apple's do. */
int probe_and_adapt(struct counter *counter);

/* The same with an attr of the caller's, such as one that samples. */
int probe_attr(const struct counter *counter, struct perf_event_attr *attr);

/* Do they open as one group, and does that group get to run? */
bool probe_group(struct counter *const *members, size_t count);

enum { MAX_PROBED = 48 };
/* How many of it run at once, up to MAX_PROBED. */
size_t probe_capacity(struct counter *counter);

/* Does user-mode `cycles` open? Cheaper than a look at sysfs, and works without it. */
bool probe_cycles(void);
/* Can it interrupt too? Some virtual PMUs cannot. */
bool probe_samples_cycles(void);

/* Are there hardware counters, whether or not this user may use them? */
bool probe_has_pmu(struct machine *machine);
