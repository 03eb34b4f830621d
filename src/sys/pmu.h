/* The PMUs that the kernel publishes in sysfs. */
#pragma once

#include "sys/machine.h"

const pmu_vec *pmu_list(struct machine *machine);
const struct pmu *pmu_by_name(struct machine *machine, const char *name);

/*
 * Returns the PMUs that a name stands for, as in perf: the one of that name; or else its numbered
 * units, or those that it matches as a glob, with or without "uncore_". "cpu" is every kind of
 * core.
 */
pmu_vec pmu_matching(struct machine *machine, const char *name);

const struct pmu *pmu_by_type(struct machine *machine, uint32_t type);

/* None on a machine without hardware counters, several on a hybrid CPU. */
const pmu_vec *pmu_cores(struct machine *machine);

/* Must each event name the kind of core that it is for? */
bool pmu_is_hybrid(struct machine *machine);

/*
 * Returns the name that `core` has on a hybrid CPU. A kernel that sees only P-cores may call their
 * PMU "cpu". Where there is no PMU, `core` is NULL, and the P-cores are meant.
 */
const char *pmu_hybrid_name(struct machine *machine, const struct pmu *core);

/* The names in the PMU's "format" or "events" folder; an event's side files are left out. */
string_vec pmu_names(struct machine *machine, const struct pmu *pmu, const char *folder);

/* The text of FOLDER/NAME followed by `suffix`, or NULL. */
const char *pmu_text(struct machine *machine, const struct pmu *pmu, const char *folder,
                     const char *name, const char *suffix);
