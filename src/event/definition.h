/* What the name of one event means on this machine. */
#pragma once

#include "base/reason.h"
#include "event/db.h"
#include "event/spec.h"
#include "event/vendor_records.h"
#include "sys/kernel.h"
#include "sys/pmu.h"

/* The members of perf_event_attr that say which event is meant. */
struct encoding {
    uint32_t type;
    uint32_t bp_type;
    uint64_t config, config1, config2;
};

/* The encoding that one PMU has for an event. */
struct event_instance {
    const struct pmu *pmu;
    struct encoding encoding;
};

/* What call:LIBRARY:FUNCTION names. */
struct call_target {
    const char *library; /* NULL for any file. */
    const char *function;
};

struct event_def {
    const char *name; /* The full name, as its table spells it. */
    const char *family;
    const char *description;
    const struct db_event *builtin; /* Its row in eventdb, found by name or by encoding. */
    uint32_t masks;                 /* A bit for each mask of `builtin` that was chosen. */

    bool has_encoding;
    struct encoding encoding;

    /*
     * Where a name can stand for several PMUs, such as the kinds of core of a hybrid CPU, these are
     * the ones that have the event. Their counts are summed. `encoding` is then the first one's.
     */
    VEC(struct event_instance) instances;
    struct modifiers modifiers;
    const struct pmu *pmu; /* The one PMU that the name picks, or NULL. */
    struct reason reason;  /* Why it must not be opened here, if so. */

    const char *label;          /* From name=, or NULL. */
    const char *filter;         /* A tracepoint's filter, or NULL. */
    uint64_t period, frequency; /* From period= and freq=, or 0. They matter only to sampling. */

    /* A vendor's metric has formulas in hwcount's syntax, and no encoding. */
    struct {
        const struct vendor_metric *metric; /* NULL for anything else. */
        const char *formula;
        const char *threshold; /* It is NULL if there is none, or none that can be counted. */
        bool is_ungrouped;     /* Its events are not to be put in one group. */
    } vendor;

    struct call_target call; /* Its `function` is NULL for any other kind of event. */

    const char *note; /* A remark for the value's notes, or NULL. */
    const char *unit;
    double scale; /* What one count is worth in `unit`, or 0 if it is not scaled. */
    bool is_any_mode, is_kernel_only;
};

/* Generic events are those that the kernel maps to each CPU's own. */
static inline bool type_is_generic(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

/* Returns the PMU that the name picks, or the first of those that it stands for, or NULL. */
static inline const struct pmu *event_first_pmu(const struct event_def *def)
{
    return def->pmu || !def->instances.count ? def->pmu : def->instances.items[0].pmu;
}

/* Is it counted by the CPU's cores, and not by the kernel or by another PMU? */
static inline bool event_is_on_cores(const struct event_def *def)
{
    if (event_first_pmu(def))
        return event_first_pmu(def)->is_core;
    return type_is_generic(def->encoding.type) || def->encoding.type == PERF_TYPE_RAW;
}
