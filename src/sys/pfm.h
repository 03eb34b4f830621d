/* libpfm4, loaded on first need: linking and initialising it costs more than all the rest. */
#pragma once

#include <perfmon/pfmlib.h>

struct pfm {
    __typeof__(pfm_strerror) *strerror;
    __typeof__(pfm_find_event) *find_event;
    __typeof__(pfm_get_event_next) *get_event_next;
    __typeof__(pfm_get_event_info) *get_event_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
};

/* NULL when the library is not installed or will not start. */
const struct pfm *pfm_load(void);

/* Frees the library's memory, which a forked child would count in its own peak. */
void pfm_unload(void);

/* From now on, loading does not touch the environment, which other threads may be reading. */
void pfm_leave_environment(void);
