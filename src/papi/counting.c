/* Starts, reads and stops an event set. Unlike hwcount_read(), PAPI_read() resets nothing. */
#include "lib/own_work.h"
#include "papi/handles.h"

#define NOINLINE __attribute__((noinline))

_Static_assert(sizeof(long long) == sizeof(int64_t), "PAPI's values are libhwcount's");

/* Returns the error for a set that cannot be read into `values`, or PAPI_OK. */
static int check_readable(const struct event_set *set, int handle, const void *values)
{
    if (!set)
        return event_set_refusal(handle);
    if (!set->config.has_component)
        return papi_error(PAPI_ENOCMP);
    return values ? PAPI_OK : papi_error(PAPI_EINVAL);
}

static NOINLINE int read_unless_running(int handle, long long *values)
{
    const struct event_set *set = event_set_of(handle);
    int rc = check_readable(set, handle, values);

    if (rc != PAPI_OK)
        return rc;
    for (size_t i = 0; values && set->last_status == PAPI_OK && i < set->config.count; i++)
        values[i] = set->last_values[i];
    return papi_error(set->last_status);
}

static inline __attribute__((always_inline)) int read_values(void *unused, void *values,
                                                             size_t handle)
{
    const struct event_set *set = event_set_of((int)handle);

    (void)unused;
    if (!set || !set->is_running || !values)
        return read_unless_running((int)handle, values);
    return set_peek(set->counters, values) == 0 ? PAPI_OK : papi_error(PAPI_ECLOST);
}

int PAPI_read(int handle, long long *values)
{
    return uncounted(read_values, NULL, values, (unsigned)handle);
}

int PAPI_read_ts(int handle, long long *values, long long *cycles)
{
    int rc = cycles ? PAPI_read(handle, values) : papi_error(PAPI_EINVAL);

    if (rc == PAPI_OK)
        *cycles = PAPI_get_real_cyc();
    return rc;
}

/* Leaves the counts so far in last_values, and goes on from zero. */
static int take_and_reset(struct event_set *set)
{
    int rc = set->last_status;

    set->last_status = PAPI_OK;
    if (!set->is_running)
        return rc;
    /* A value that was not counted is left untouched, and so adds nothing. */
    memset(set->last_values, 0, set->config.count * sizeof(long long));
    return papi_code_of(set_restart(set->counters, (int64_t *)set->last_values));
}

static int add_values(void *unused, void *sums, size_t handle)
{
    struct event_set *set = event_set_of((int)handle);
    int rc = check_readable(set, (int)handle, sums);

    (void)unused;
    if (rc != PAPI_OK)
        return rc;
    rc = take_and_reset(set);
    for (size_t i = 0; i < set->config.count; i++) {
        ((unsigned long long *)sums)[i] += (unsigned long long)set->last_values[i];
        set->last_values[i] = 0;
    }
    return papi_error(rc);
}

int PAPI_accum(int handle, long long *values)
{
    return uncounted(add_values, NULL, values, (unsigned)handle);
}

static int reset(void *unused, void *unused_values, size_t handle)
{
    struct event_set *set = event_set_of((int)handle);
    int rc = check_readable(set, (int)handle, set);

    (void)unused, (void)unused_values;
    if (rc != PAPI_OK)
        return rc;
    take_and_reset(set);
    memset(set->last_values, 0, set->config.count * sizeof(long long));
    return PAPI_OK;
}

int PAPI_reset(int handle)
{
    return uncounted(reset, NULL, NULL, (unsigned)handle);
}

int PAPI_write(int handle, long long *values)
{
    int rc = check_readable(event_set_of(handle), handle, values);

    return rc == PAPI_OK ? papi_error(PAPI_ENOSUPP) : rc;
}

static int start(void *unused, void *unused_values, size_t handle)
{
    struct event_set *set;
    int rc = event_set_find_stopped((int)handle, &set);

    (void)unused, (void)unused_values;
    if (rc != PAPI_OK)
        return rc;
    if (!set->config.count)
        return papi_fail(set->config.has_component ? PAPI_EINVAL : PAPI_ENOCMP,
                         "the event set is empty");
    if (!set->counters)
        return papi_error(PAPI_ECLOST);
    if (event_set_has_running_twin(set))
        return papi_fail(PAPI_EISRUN, "another event set of this thread is running");
    /* An overflow handler may read the set as soon as it counts. */
    set->is_running = true;
    rc = set_start(set->counters);
    set->is_running = rc == 0;
    if (rc == 0)
        take_and_reset(set);
    return papi_error(papi_code_of(rc));
}

int PAPI_start(int handle)
{
    return uncounted(start, NULL, NULL, (unsigned)handle);
}

static int stop(void *unused, void *values, size_t handle)
{
    struct event_set *set = event_set_of((int)handle);
    int rc = check_readable(set, (int)handle, set);

    (void)unused;
    if (rc != PAPI_OK)
        return rc;
    if (!set->is_running)
        return papi_error(PAPI_ENOTRUN);
    set->last_status = papi_code_of(set_peek(set->counters, (int64_t *)set->last_values));
    set_stop(set->counters);
    set->is_running = false;
    if (!values)
        return PAPI_OK;
    for (size_t i = 0; i < set->config.count; i++)
        if (set->last_status == PAPI_OK ||
            set->counters->values[i].description.status != HWCOUNT_UNAVAILABLE)
            ((long long *)values)[i] = set->last_values[i];
    return papi_error(set->last_status);
}

int PAPI_stop(int handle, long long *values)
{
    return uncounted(stop, NULL, values, (unsigned)handle);
}

int PAPI_state(int handle, int *state)
{
    const struct event_set *set = event_set_of(handle);

    if (!state)
        return papi_error(PAPI_EINVAL);
    if (!set)
        return event_set_refusal(handle);

    const struct set_config *config = &set->config;
    *state = (set->is_running ? PAPI_RUNNING : PAPI_STOPPED) |
             (config->is_multiplexed ? PAPI_MULTIPLEXING : 0) | (config->tid ? PAPI_ATTACHED : 0) |
             (config->has_cpu ? PAPI_CPU_ATTACHED : 0);
    for (size_t i = 0; i < config->count; i++) {
        const struct overflow_action *action = &config->events[i].overflow;

        *state |=
            (action->threshold ? PAPI_OVERFLOWING : 0) | (action->histograms ? PAPI_PROFILING : 0);
    }
    return PAPI_OK;
}
