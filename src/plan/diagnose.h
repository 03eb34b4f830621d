/* Why something cannot be counted here. */
#pragma once

#include "plan/counter.h"

struct reason diagnose_no_pmu(struct machine *machine);

/* Why this user may count nothing, or user mode only. */
struct reason diagnose_access(struct machine *machine);

/* Why this user may not count whole CPUs. */
struct reason diagnose_cpu_wide(struct machine *machine);

/* `failure` is the negative errno of opening the counter alone, on a whole CPU or on a task. */
struct reason diagnose_open(struct machine *machine, const struct counter *counter, int failure,
                            bool on_cpu);

/* Why a group cannot take `member`, the one after the first `fitting`. */
struct reason diagnose_group(struct machine *machine, const struct counter *member, size_t fitting);

/* Why the kernel refuses a tracepoint's filter. */
struct reason diagnose_filter(struct machine *machine, const struct counter *counter);

/* Why the tables have only generic formulas for this machine. */
struct reason diagnose_unknown_cpu(struct machine *machine);

/* Why there is no total of what `having` counts and `lacking` cannot. `name` may be NULL. */
struct reason diagnose_missing_core(struct machine *machine, const struct pmu *lacking,
                                    const struct pmu *having, const char *name);

/* Returns no reason unless the NMI watchdog holds a counter. */
struct reason diagnose_watchdog(struct machine *machine);
/* Adds that, if it holds, to another reason. */
struct reason diagnose_add_watchdog(struct machine *machine, struct reason reason);
