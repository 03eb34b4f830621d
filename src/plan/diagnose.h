/* Why something cannot be counted here. Each text gives the cause, then the remedy. */
#pragma once

#include "plan/counter.h"

const char *diagnose_no_pmu(struct machine *machine);

/* Why this user may count nothing, or user mode only. */
const char *diagnose_access(struct machine *machine);

/* Why this user may not count whole CPUs. */
const char *diagnose_cpu_wide(struct machine *machine);

/* `failure` is the negative errno of opening the counter alone, on a whole CPU or on a task. */
const char *diagnose_open(struct machine *machine, const struct counter *counter, int failure,
                          bool on_cpu);

/* Why a group cannot take `member`, the one after the first `fitting`. */
const char *diagnose_group(struct machine *machine, const struct counter *member, size_t fitting);

/* NULL unless the NMI watchdog holds a counter. */
const char *diagnose_watchdog(struct machine *machine);
