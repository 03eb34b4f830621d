#include "plan/counter.h"

#include <string.h>

struct exclusions exclusions_of(struct modifiers asked)
{
    bool is_chosen = asked.user || asked.kernel || asked.hypervisor;

    return (struct exclusions){.user = is_chosen && !asked.user,
                               .kernel = is_chosen && !asked.kernel,
                               .hypervisor = is_chosen && !asked.hypervisor,
                               .guest = asked.host && !asked.guest,
                               .host = asked.guest && !asked.host};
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
        .exclude_user = counter->excludes.user,
        .exclude_kernel = counter->excludes.kernel,
        .exclude_hv = counter->excludes.hypervisor,
        .exclude_guest = counter->excludes.guest,
        .exclude_host = counter->excludes.host,
    };
}

bool counter_equal(const struct counter *a, const struct counter *b)
{
    return memcmp(&a->encoding, &b->encoding, sizeof(a->encoding)) == 0 &&
           memcmp(&a->excludes, &b->excludes, sizeof(a->excludes)) == 0 && a->pmu == b->pmu &&
           a->source == b->source && a->is_pinned == b->is_pinned &&
           a->is_narrowed == b->is_narrowed;
}
