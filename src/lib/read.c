/* Starts, reads and stops a set. The counters are never reset: each interval is a difference. */
#include <string.h>
#include <sys/param.h>

#include "lib/own_work.h"
#include "lib/set.h"
#include "result/scale.h"
#include "sys/user_read.h"

#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* What a read does with the counts. All but READ_PEEK begin a new interval. */
enum read_mode { READ_STORE, READ_ADD, READ_PEEK };

/* A set that counts one CPU has nothing open for the other kinds of core. */
static bool is_for_other_cores(const struct hwcount_set *set, const struct counter *counter)
{
    return set->self.target.is_cpu && counter_is_hybrid(counter) &&
           !ranges_contain(&counter->pmu->cpus, (unsigned)set->self.target.cpu);
}

static enum hwcount_status sum_terms(struct hwcount_set *set, const struct set_value *value,
                                     bool is_timed, int64_t *sum)
{
    enum hwcount_status status = HWCOUNT_COUNTED;
    size_t skipped = 0;

    *sum = 0;
    VEC_FOR (term, &value->terms) {
        if (is_for_other_cores(set, term->counter)) {
            skipped++;
            continue;
        }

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
    if (skipped && skipped == value->terms.count)
        return HWCOUNT_UNAVAILABLE;
    return *sum < 0 && !value->is_signed ? HWCOUNT_UNAVAILABLE : status;
}

static ALWAYS_INLINE void deliver_count(int64_t *value, uint64_t count, enum read_mode mode)
{
    *value = (int64_t)(mode == READ_ADD ? (uint64_t)*value + count : count);
}

/* Delivers what was counted from set->before to set->after. */
static int deliver_snapshots(struct hwcount_set *set, int64_t *values, enum read_mode mode,
                             bool is_timed)
{
    int rc = 0;

    for (size_t i = 0; i < set->size; i++) {
        struct set_value *value = &set->values[i];
        int64_t sum;

        value->description.status = sum_terms(set, value, is_timed, &sum);
        if (value->description.status == HWCOUNT_UNAVAILABLE)
            rc = -ENODATA;
        else
            deliver_count(&values[i], (uint64_t)sum, mode);
    }
    set->took_fast_path = false;
    if (mode != READ_PEEK) {
        struct snapshot *spare = set->before;

        set->before = set->after;
        set->after = spare;
    }
    return rc;
}

static NOINLINE int read_any(struct hwcount_set *set, int64_t *values, enum read_mode mode)
{
    self_counters_take(&set->self, set->after);
    return deliver_snapshots(set, values, mode, true);
}

static void group_to_snapshot(const struct hwcount_set *set, const uint64_t *group,
                              struct snapshot *snapshot)
{
    for (size_t i = 0; i < set->members; i++)
        snapshot->readings[set->columns[i]] = (struct reading){.count = group[GROUP_HEAD + i],
                                                               .enabled = group[GROUP_ENABLED],
                                                               .running = group[GROUP_RUNNING],
                                                               .is_present = true};
}

/* Delivers set->buffer where it needs scaling or a formula. */
static NOINLINE int deliver_group(struct hwcount_set *set, int64_t *values, enum read_mode mode,
                                  bool is_timed)
{
    bool was_timed = set->is_previous_timed;

    group_to_snapshot(set, set->previous, set->before);
    group_to_snapshot(set, set->buffer, set->after);
    if (mode != READ_PEEK) {
        memcpy(set->previous, set->buffer, (GROUP_HEAD + set->members) * sizeof(uint64_t));
        set->is_previous_timed = is_timed;
    }
    return deliver_snapshots(set, values, mode, was_timed);
}

static ALWAYS_INLINE void deliver_member(int64_t *value, uint64_t total, uint64_t *previous,
                                         enum read_mode mode)
{
    deliver_count(value, total - *previous, mode);
    if (mode != READ_PEEK)
        *previous = total;
}

static ALWAYS_INLINE int deliver_directly(struct hwcount_set *set, int64_t *values,
                                          enum read_mode mode, bool is_timed)
{
    const uint64_t *now = set->buffer + GROUP_HEAD;
    uint64_t *previous = set->previous + GROUP_HEAD;

    for (size_t i = 0, count = set->members; i < count; i++)
        deliver_member(&values[i], now[i], &previous[i], mode);
    if (mode != READ_PEEK)
        set->is_previous_timed = is_timed;
    set->took_fast_path = true;
    return 0;
}

static NOINLINE int fail_read(struct hwcount_set *set)
{
    for (size_t i = 0; i < set->size; i++)
        set->values[i].description.status = HWCOUNT_UNAVAILABLE;
    set->took_fast_path = false;
    return -ENODATA;
}

static NOINLINE int read_group(struct hwcount_set *set, int64_t *values, enum read_mode mode)
{
    uint64_t *now = set->buffer;
    uint64_t *previous = set->previous;
    size_t size = (GROUP_HEAD + set->members) * sizeof(uint64_t);
    ssize_t length = kernel_perf_read(set->leader, now, size);

    if (length == -ECHILD)
        length = counters_read_with_retries(set->leader, now, GROUP_HEAD + set->members);
    if (length != (ssize_t)size)
        return fail_read(set);
    if (!set->is_direct || now[GROUP_ENABLED] - now[GROUP_RUNNING] !=
                               previous[GROUP_ENABLED] - previous[GROUP_RUNNING])
        return deliver_group(set, values, mode, true);
    if (mode != READ_PEEK) {
        previous[GROUP_ENABLED] = now[GROUP_ENABLED];
        previous[GROUP_RUNNING] = now[GROUP_RUNNING];
    }
    return deliver_directly(set, values, mode, true);
}

static NOINLINE int read_in_user_space(struct hwcount_set *set, int64_t *values,
                                       enum read_mode mode)
{
    for (size_t i = 0; i < set->members; i++)
        if (!user_read(set->pages[i].page, &set->buffer[GROUP_HEAD + i]))
            return read_group(set, values, mode);
    if (!set->is_direct)
        return deliver_group(set, values, mode, false);
    return deliver_directly(set, values, mode, false);
}

static ALWAYS_INLINE int read_set(struct hwcount_set *set, int64_t *values, enum read_mode mode)
{
    uint64_t total;

    if (set->only_page && user_read(set->only_page, &total)) {
        deliver_member(values, total, &set->previous[GROUP_HEAD], mode);
        if (mode != READ_PEEK)
            set->is_previous_timed = false;
        set->took_fast_path = true;
        return 0;
    }
    if (!set->is_running)
        return -EBADFD;
    if (set->pages)
        return read_in_user_space(set, values, mode);
    return set->leader < 0 ? read_any(set, values, mode) : read_group(set, values, mode);
}

int set_peek(struct hwcount_set *set, int64_t *values)
{
    return read_set(set, values, READ_PEEK);
}

int set_restart(struct hwcount_set *set, int64_t *values)
{
    return set->leader < 0 ? read_any(set, values, READ_STORE)
                           : read_group(set, values, READ_STORE);
}

static ALWAYS_INLINE int check_and_read(struct hwcount_set *set, int64_t *values, size_t n,
                                        enum read_mode mode)
{
    if (!set || !values)
        return -EINVAL;
    if (!owner_is_caller(&set->owner))
        return -EPERM;
    return n < set->size ? -ERANGE : read_set(set, values, mode);
}

static NOINLINE int store_counts(void *set, void *values, size_t n)
{
    return check_and_read(set, values, n, READ_STORE);
}

static NOINLINE int add_counts(void *set, void *values, size_t n)
{
    return check_and_read(set, values, n, READ_ADD);
}

int hwcount_read(struct hwcount_set *set, int64_t *values, size_t n)
{
    return uncounted(store_counts, set, values, n);
}

int hwcount_accum(struct hwcount_set *set, int64_t *values, size_t n)
{
    return uncounted(add_counts, set, values, n);
}

int set_start(struct hwcount_set *set)
{
    if (set->is_running)
        return -EBUSY;
    self_counters_start(&set->self);
    if (set->self.is_simulated)
        own_work_track();
    for (size_t i = 0; i < set->plan.counters.count; i++)
        if (set->self.counters.readings.reasons[i].cause)
            return -EIO;
    overflow_enable(set);
    set->is_running = true;
    set->only_page = set->pages && set->is_direct && set->members == 1 ? set->pages->page : NULL;
    /*
     * The first read takes the page faults of reading, so that the second can begin the interval.
     */
    store_counts(set, set->discarded, set->size);
    store_counts(set, set->discarded, set->size);
    return 0;
}

static int check_and_start(void *object, void *unused_values, size_t unused_n)
{
    struct hwcount_set *set = object;

    (void)unused_values, (void)unused_n;
    if (!set)
        return -EINVAL;
    return owner_is_caller(&set->owner) ? set_start(set) : -EPERM;
}

int hwcount_start(struct hwcount_set *set)
{
    return uncounted(check_and_start, set, NULL, 0);
}

void set_stop(struct hwcount_set *set)
{
    overflow_disable(set);
    self_counters_stop(&set->self);
    set->is_running = false;
    set->only_page = NULL;
}

static int store_and_stop(void *set, void *values, size_t n)
{
    int rc = store_counts(set, values, n);

    if (rc == 0 || rc == -ENODATA)
        set_stop(set);
    return rc;
}

int hwcount_stop(struct hwcount_set *set, int64_t *values, size_t n)
{
    return uncounted(store_and_stop, set, values, n);
}
