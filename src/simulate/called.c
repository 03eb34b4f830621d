#include "simulate/called.h"

#include <stdlib.h>

#include "symbols/function_entries.h"

counter_vec called_counters(struct arena *arena, const struct plan *plan)
{
    counter_vec counters = {0};

    VEC_FOR (counter, &plan->counters)
        if ((*counter)->call)
            VEC_ADD(arena, &counters, *counter);
    return counters;
}

static bool is_for_file(const struct counter *counter, const char *path)
{
    return !counter->call->library || file_is_library(path, counter->call->library);
}

static int by_entry(const void *a, const void *b)
{
    const struct sim_range *x = a, *y = b;

    return (x->entry > y->entry) - (x->entry < y->entry);
}

struct called_findings called_add_ranges(struct arena *arena, struct binary *binary,
                                         const counter_vec *counters, sim_range_vec *ranges)
{
    struct called_findings findings = {0};
    size_t first = ranges->count;

    VEC_FOR (each, counters) {
        uint64_t quantity = (*each)->encoding.config;

        if (!is_for_file(*each, binary->name) || findings.found & SIM_BIT(quantity))
            continue;

        struct function_entries entries = function_entries_find(binary, (*each)->call->function);
        findings.found |= entries.ranges.count ? SIM_BIT(quantity) : 0;
        findings.inlined |= entries.is_inlined ? SIM_BIT(quantity) : 0;
        findings.indirect |= entries.is_indirect ? SIM_BIT(quantity) : 0;
        /* A loop around an inlined call comes back to its entry for each call. */
        VEC_FOR (range, &entries.ranges)
            VEC_ADD(arena, ranges,
                    (struct sim_range){range->start,
                                       range->role == ROLE_INLINED ? range->start : range->end,
                                       range->entry, SIM_RANGE_CALLED, (uint32_t)quantity});
    }
    if (ranges->count > first)
        qsort(ranges->items + first, ranges->count - first, sizeof(*ranges->items), by_entry);
    return findings;
}

static int refuse_unknown(struct arena *arena, const struct counter *counter,
                          const string_vec *paths, struct error *error)
{
    const struct call_target *call = counter->call;
    struct suggestions near = {.typed = call->function};
    bool has_file = false;

    VEC_FOR (path, paths) {
        struct binary binary = binary_at_path(arena, *path);

        if (is_for_file(counter, *path)) {
            function_ranges_find(&binary, call->function, &near);
            has_file = true;
        }
        binary_close(&binary);
    }
    if (!has_file && call->library)
        return ERROR(error, ENOENT, "%s: the command ran no code of %s", counter->name,
                     call->library);

    int rc = ERROR(error, ENOENT, "%s: no file that ran has a function named '%s'", counter->name,
                   call->function);
    if (!suggest_hint(&near, error))
        error_hint(error, "give its whole name, as 'hwcount record --simulate' lists it; if it was "
                          "inlined or stripped, build it with -g");
    return rc;
}

int called_check(struct arena *arena, const counter_vec *counters, struct called_findings findings,
                 const string_vec *paths, struct error *error)
{
    VEC_FOR (counter, counters) {
        uint64_t bit = SIM_BIT((*counter)->encoding.config);

        if (!(findings.found & bit))
            return refuse_unknown(arena, *counter, paths, error);
        if (findings.indirect & bit) {
            struct reason reason = function_indirect_reason(arena, (*counter)->call->function);
            int rc = ERROR(error, EINVAL, "%s: %s", (*counter)->name, reason.cause);

            error_hint(error, "%s", reason.remedy);
            return rc;
        }
    }
    return 0;
}
