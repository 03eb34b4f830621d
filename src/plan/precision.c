#include "plan/precision.h"

#include "plan/probe.h"

static bool takes_level(const struct counter *counter, struct perf_event_attr attr, unsigned level)
{
    attr.precise_ip = level;
    return probe_attr(counter, &attr) == 0;
}

/* AMD samples precisely with IBS, which refuses every exclude flag. */
static struct reason why_not_with_ibs(const struct counter *counter)
{
    if (counter->is_narrowed)
        return reason_of("AMD's precise sampling (IBS) cannot leave out kernel mode, which this "
                         "user may not see",
                         "leave out :p, or run as root");
    return reason_of("AMD's precise sampling (IBS) cannot tell modes apart",
                     "leave out :p, or the other modifiers");
}

static struct reason why_not_precise(struct machine *machine, const struct counter *counter,
                                     const struct perf_event_attr *attr, unsigned max_level)
{
    if (max_level)
        return reason_of(arena_printf(machine->arena,
                                      "this CPU samples it precisely only up to :%.*s",
                                      (int)max_level, "ppp"),
                         "ask for that, or for the highest level with :P");
    if (pmu_by_name(machine, "ibs_op") &&
        (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_guest ||
         attr->exclude_host))
        return why_not_with_ibs(counter);
    return reason_of("this machine cannot sample it precisely: that takes Intel's PEBS, or AMD's "
                     "IBS and cycles, and most virtual machines have neither",
                     "leave out :p, or use :P for the best that there is");
}

struct reason precision_choose(struct machine *machine, const struct counter *counter,
                               struct modifiers asked, struct perf_event_attr *attr,
                               const char **note)
{
    unsigned level = asked.max_precise ? MAX_PRECISE : asked.precise;

    if (!level)
        return NO_REASON;
    if (counter->source != SOURCE_HARDWARE) {
        *note = "the kernel samples this event itself, so :p and :P change nothing";
        return NO_REASON;
    }
    while (level && !takes_level(counter, *attr, level))
        level--;
    if (level < asked.precise)
        return why_not_precise(machine, counter, attr, level);
    if (!level)
        *note = "this machine cannot sample it precisely, so :P changes nothing";
    attr->precise_ip = level;
    return NO_REASON;
}
