/* Starting, reading and stopping a set. The counters never restart: each interval is a difference.
 */
#include <string.h>
#include <sys/param.h>

#include "lib/set.h"
#include "result/scale.h"
#include "sys/user_read.h"

#define OUT_OF_LINE __attribute__((noinline))
#define IN_LINE inline __attribute__((always_inline))

/* `kept` has all its bits set to add to the values, and none to replace them. */
enum { STORE = 0, ADD = -1 };

static struct hwcount_value *work_out(struct hwcount_set *set, struct set_value *value,
                                      bool is_timed, int64_t *sum)
{
    enum hwcount_status status = HWCOUNT_COUNTED;

    *sum = 0;
    VEC_FOR (term, &value->terms) {
        struct reading reading =
            self_counters_between(&set->self, set->before, set->after, term->counter->index);
        struct estimate estimate = scale_readings(&reading, 1, 1);
        int64_t product;

        /* An estimate needs to know when the interval began. */
        if (!reading.is_present || estimate.is_starved || (estimate.is_scaled && !is_timed) ||
            __builtin_mul_overflow(estimate.count, term->weight, &product) ||
            __builtin_add_overflow(*sum, product, sum))
            status = HWCOUNT_UNAVAILABLE;
        else if (estimate.is_scaled)
            status = MAX(status, HWCOUNT_SCALED);
    }
    value->description.status = *sum < 0 && !value->is_signed ? HWCOUNT_UNAVAILABLE : status;
    return &value->description;
}

static void to_snapshot(const struct hwcount_set *set, const uint64_t *group,
                        struct snapshot *snapshot)
{
    for (size_t i = 0; i < set->members; i++)
        snapshot->readings[set->columns[i]] = (struct reading){
            group[GROUP_HEAD + i], group[GROUP_ENABLED], group[GROUP_RUNNING], true, false};
}

/* From `before` to `after`, which then becomes `before`. */
static int deliver(struct hwcount_set *set, int64_t *values, int64_t kept, bool is_timed)
{
    struct snapshot *spare = set->before;
    int rc = 0;

    for (size_t i = 0; i < set->size; i++) {
        int64_t sum;

        if (work_out(set, &set->values[i], is_timed, &sum)->status == HWCOUNT_UNAVAILABLE)
            rc = -ENODATA;
        else
            values[i] = (int64_t)((uint64_t)(values[i] & kept) + (uint64_t)sum);
    }
    set->took_short_way = false;
    set->before = set->after;
    set->after = spare;
    return rc;
}

static OUT_OF_LINE int take_any(struct hwcount_set *set, int64_t *values, int64_t kept)
{
    self_counters_take(&set->self, set->after);

    int rc = deliver(set, values, kept, true);
    /* The simulator can leave out our own work, unless other threads might run meanwhile. */
    if (set->self.is_simulated && !set->self.moment)
        self_counters_take(&set->self, set->before);
    return rc;
}

static OUT_OF_LINE int deliver_group(struct hwcount_set *set, int64_t *values, int64_t kept,
                                     bool is_timed)
{
    bool was_timed = set->is_previous_timed;

    to_snapshot(set, set->previous, set->before);
    to_snapshot(set, set->buffer, set->after);
    memcpy(set->previous, set->buffer, (GROUP_HEAD + set->members) * sizeof(uint64_t));
    set->is_previous_timed = is_timed;
    return deliver(set, values, kept, was_timed);
}

static IN_LINE int64_t interval(int64_t so_far, uint64_t total, uint64_t *previous)
{
    uint64_t sum = (uint64_t)so_far + total - *previous;

    *previous = total;
    return (int64_t)sum;
}

static IN_LINE int deliver_directly(struct hwcount_set *set, int64_t *values, int64_t kept)
{
    const uint64_t *now = set->buffer + GROUP_HEAD;
    uint64_t *previous = set->previous + GROUP_HEAD;

    for (size_t i = 0, count = set->members; i < count; i++)
        values[i] = interval(values[i] & kept, now[i], &previous[i]);
    set->took_short_way = true;
    return 0;
}

static OUT_OF_LINE int take_group(struct hwcount_set *set, int64_t *values, int64_t kept)
{
    uint64_t *now = set->buffer;
    uint64_t *previous = set->previous;
    size_t size = (GROUP_HEAD + set->members) * sizeof(uint64_t);
    ssize_t length = kernel_perf_read(set->leader, now, size);

    if (length == -ECHILD)
        length = counters_read_with_retries(set->leader, now, GROUP_HEAD + set->members);
    if (length != (ssize_t)size) {
        for (size_t i = 0; i < set->size; i++)
            set->values[i].description.status = HWCOUNT_UNAVAILABLE;
        set->took_short_way = false;
        return -ENODATA;
    }
    if (!set->is_direct || now[GROUP_ENABLED] - now[GROUP_RUNNING] !=
                               previous[GROUP_ENABLED] - previous[GROUP_RUNNING])
        return deliver_group(set, values, kept, true);
    previous[GROUP_ENABLED] = now[GROUP_ENABLED];
    previous[GROUP_RUNNING] = now[GROUP_RUNNING];
    set->is_previous_timed = true;
    return deliver_directly(set, values, kept);
}

static OUT_OF_LINE int take_in_user_space(struct hwcount_set *set, int64_t *values, int64_t kept)
{
    for (size_t i = 0; i < set->members; i++)
        if (!user_read(set->pages[i].page, &set->buffer[GROUP_HEAD + i]))
            return take_group(set, values, kept);
    if (!set->is_direct)
        return deliver_group(set, values, kept, false);
    set->is_previous_timed = false;
    return deliver_directly(set, values, kept);
}

static OUT_OF_LINE int take(struct hwcount_set *set, int64_t *values, size_t n, int64_t kept)
{
    uint64_t total;

    if (!set || !values)
        return -EINVAL;
    if (!owner_is_caller(&set->owner))
        return -EPERM;
    if (n < set->size)
        return -ERANGE;
    if (set->only_page && user_read(set->only_page, &total)) {
        *values = interval(*values & kept, total, &set->previous[GROUP_HEAD]);
        set->is_previous_timed = false;
        set->took_short_way = true;
        return 0;
    }
    if (!set->is_running)
        return -EBADFD;
    return (set->pages        ? take_in_user_space
            : set->leader < 0 ? take_any
                              : take_group)(set, values, kept);
}

int hwcount_read(struct hwcount_set *set, int64_t *values, size_t n)
{
    return take(set, values, n, STORE);
}

int hwcount_accum(struct hwcount_set *set, int64_t *values, size_t n)
{
    return take(set, values, n, ADD);
}

int hwcount_start(struct hwcount_set *set)
{
    if (!set)
        return -EINVAL;
    if (!owner_is_caller(&set->owner))
        return -EPERM;
    if (set->is_running)
        return -EBUSY;
    counters_start(&set->self.counters);
    for (size_t i = 0; i < set->plan.counters.count; i++)
        if (set->self.counters.readings.reasons[i].cause)
            return -EIO;
    overflow_handlers_switch(set, true);
    set->is_running = true;
    set->only_page = set->pages && set->is_direct && set->members == 1 ? set->pages->page : NULL;
    /* The first read takes the page faults of reading. The second begins the interval as any does.
     */
    take(set, set->discarded, set->size, STORE);
    take(set, set->discarded, set->size, STORE);
    return 0;
}

int hwcount_stop(struct hwcount_set *set, int64_t *values, size_t n)
{
    int rc = take(set, values, n, STORE);

    if (rc == 0 || rc == -ENODATA) {
        overflow_handlers_switch(set, false);
        self_counters_stop(&set->self);
        set->is_running = false;
        set->only_page = NULL;
    }
    return rc;
}
