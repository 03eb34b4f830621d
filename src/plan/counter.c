#include "plan/counter.h"

#include <string.h>

struct exclusions exclusions_of(struct modifiers asked)
{
    bool is_chosen = asked.user || asked.kernel || asked.hypervisor;

    return (struct exclusions){.user = is_chosen && !asked.user,
                               .kernel = is_chosen && !asked.kernel,
                               .hypervisor = is_chosen && !asked.hypervisor,
                               .guest = asked.host && !asked.guest,
                               .host = asked.guest && !asked.host,
                               .idle = asked.non_idle};
}

struct perf_event_attr counter_attr(const struct counter *counter, bool is_leader)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = counter->encoding.type,
        .config = counter->encoding.config,
        .config1 = counter->encoding.config1,
        .config2 = counter->encoding.config2,
        .bp_type = counter->encoding.bp_type,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = is_leader,
        .pinned = is_leader && counter->is_pinned,
        .exclusive = is_leader && counter->is_exclusive,
        .exclude_idle = counter->excludes.idle,
        .exclude_user = counter->excludes.user,
        .exclude_kernel = counter->excludes.kernel,
        .exclude_hv = counter->excludes.hypervisor,
        .exclude_guest = counter->excludes.guest,
        .exclude_host = counter->excludes.host,
    };
}

int counter_apply_filter(const struct counter *counter, int fd)
{
    return counter->filter ? kernel_perf_filter(fd, counter->filter) : 0;
}

bool counter_equal(const struct counter *a, const struct counter *b)
{
    return memcmp(&a->encoding, &b->encoding, sizeof(a->encoding)) == 0 &&
           memcmp(&a->excludes, &b->excludes, sizeof(a->excludes)) == 0 && a->pmu == b->pmu &&
           a->source == b->source && a->is_pinned == b->is_pinned &&
           a->is_narrowed == b->is_narrowed && a->is_exclusive == b->is_exclusive &&
           a->filter == b->filter && (a->source != SOURCE_RUSAGE || a->builtin == b->builtin);
}

enum { SLOTS_CONFIG = 0x400, FIRST_METRIC_CONFIG = 0x8000, METRIC_INDEX_BITS = 0x700 };

static bool is_cores_own(const struct counter *counter)
{
    return counter->encoding.type == PERF_TYPE_RAW ||
           (counter_is_hybrid(counter) && !type_is_generic(counter->encoding.type) &&
            counter->source == SOURCE_HARDWARE);
}

bool counter_is_slots(const struct counter *counter)
{
    return is_cores_own(counter) && counter->encoding.config == SLOTS_CONFIG;
}

bool counter_has_topdown_code(const struct counter *counter)
{
    return counter_is_slots(counter) ||
           (is_cores_own(counter) &&
            (counter->encoding.config & ~(uint64_t)METRIC_INDEX_BITS) == FIRST_METRIC_CONFIG);
}

struct counter counter_slots_for(const struct counter *metric)
{
    struct counter slots = *metric;

    slots.name = "slots";
    slots.encoding.config = SLOTS_CONFIG;
    return slots;
}
