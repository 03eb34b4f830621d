/* From the syntax of one event to what it means. */
#pragma once

#include "base/reason.h"
#include "event/db.h"
#include "event/spec.h"
#include "sys/machine.h"

/* The members of perf_event_attr that say which event is meant. */
struct encoding {
    uint32_t type;
    uint32_t bp_type;
    uint64_t config, config1, config2;
};

struct event_def {
    const char *name; /* in full, as its table spells it */
    const char *family;
    const char *description;
    const struct db_event *builtin; /* its row in our tables, by name or else by encoding */
    uint32_t masks;                 /* those of `builtin` that were chosen, by position */

    bool has_encoding;
    struct encoding encoding;
    struct modifiers modifiers;
    const struct pmu *pmu; /* where the name picks one */
    struct reason reason;  /* Why it must not be opened here, if so. */

    const char *unit;
    double scale; /* units for each count; 0 for none */
    bool is_any_mode, is_kernel_only;
};

/*
 * A name that is known but cannot be counted is no error: it comes back with `refusal`.
 * A name that no resolver knows gives -ENOENT.
 */
int event_resolve(struct machine *machine, const struct spec *spec, struct event_def *def,
                  struct error *error);
