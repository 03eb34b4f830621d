/* From the syntax of one event to what it means. */
#pragma once

#include "base/reason.h"
#include "event/db.h"
#include "event/spec.h"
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

struct event_def {
    const char *name; /* in full, as its table spells it */
    const char *family;
    const char *description;
    const struct db_event *builtin; /* its row in our tables, by name or else by encoding */
    uint32_t masks;                 /* those of `builtin` that were chosen, by position */

    bool has_encoding;
    struct encoding encoding;

    /*
     * Where a name can stand for several PMUs, such as the kinds of core of a hybrid CPU, these are
     * the ones that have the event. Their counts are summed. `encoding` is then the first one's.
     */
    VEC(struct event_instance) instances;
    struct modifiers modifiers;
    const struct pmu *pmu; /* where the name picks one */
    struct reason reason;  /* Why it must not be opened here, if so. */

    const char *label;          /* From name=, or NULL. */
    const char *filter;         /* A tracepoint's filter, or NULL. */
    uint64_t period, frequency; /* From period= and freq=, or 0. They matter only to sampling. */

    const char *unit;
    double scale; /* units for each count; 0 for none */
    bool is_any_mode, is_kernel_only;
};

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

/* Is it counted by the CPU's cores, and not by the kernel or by another PMU? */
bool event_is_on_cores(const struct event_def *def);

/* Generic events are those that the kernel maps to each CPU's own. */
static inline bool type_is_generic(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}
