/* The events and the constants in the vendors' formulas, on this machine. Private to event/. */
#pragma once

#include "event/vendor_records.h"
#include "sys/machine.h"

/* How tightly the operators of a formula bind, from the loosest to none at all. */
enum {
    BINDS_IF,
    BINDS_OR,
    BINDS_XOR,
    BINDS_AND,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_ALONE
};

struct translation translation_of_integer(struct arena *arena, uint64_t value);
struct translation translation_missing(const char *operand, const char *cause, const char *remedy);

/* `name` is as the file has it: cpu@EVENT,cmask=1@u in perf's, or EVENT:c1:USER in Intel's. */
struct translation vendor_event_operand(struct machine *machine, const struct vendor_metric *metric,
                                        const char *name);

/* Returns over how many PMUs that event is summed, or 0 if this machine lacks it. */
size_t vendor_event_sources(struct machine *machine, const struct vendor_metric *metric,
                            const char *name);

/* `name` is one of perf's literals, such as #smt_on, or of Intel's constants. */
struct translation vendor_constant(struct machine *machine, const struct vendor_metric *metric,
                                   const char *name);
