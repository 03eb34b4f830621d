#include "papi/overflow.h"

#include <stdlib.h>

enum { SCALE_BITS = 17, CATCH_ALL_SCALE = 2 };

/* This is a linear congruential generator, as a signal handler may not call rand(). */
static uint16_t next_random(struct event_set *set)
{
    set->random = set->random * 1664525 + 1013904223;
    return (uint16_t)(set->random >> 16);
}

static size_t bucket_size(int flags)
{
    if (flags & PAPI_PROFIL_BUCKET_64)
        return sizeof(uint64_t);
    return flags & PAPI_PROFIL_BUCKET_32 ? sizeof(uint32_t) : sizeof(uint16_t);
}

/* Returns the bucket for the address, or NULL if no histogram covers it. */
static void *find_bucket(const struct overflow_action *action, uintptr_t address)
{
    size_t size = bucket_size(action->flags);
    void *catch_all = NULL;

    for (int i = 0; i < action->histogram_count; i++) {
        const PAPI_sprofil_t *histogram = &action->histograms[i];
        uintptr_t start = (uintptr_t)histogram->pr_off;
        uint64_t scaled;

        if (!start && histogram->pr_scale == CATCH_ALL_SCALE)
            catch_all = histogram->pr_base;
        else if (address >= start &&
                 !__builtin_mul_overflow(address - start, histogram->pr_scale, &scaled) &&
                 scaled >> SCALE_BITS < histogram->pr_size / size)
            return (char *)histogram->pr_base + (scaled >> SCALE_BITS) * size;
    }
    return catch_all;
}

static uint64_t bucket_value(const void *bucket, size_t size)
{
    if (size == sizeof(uint64_t))
        return *(const uint64_t *)bucket;
    return size == sizeof(uint32_t) ? *(const uint32_t *)bucket : *(const uint16_t *)bucket;
}

/* A full bucket stays full. */
static void add_sample(struct event_set *set, const struct overflow_action *action, void *address)
{
    void *bucket = find_bucket(action, (uintptr_t)address);
    size_t size = bucket_size(action->flags);

    if (!bucket)
        return;

    uint64_t value = bucket_value(bucket, size);
    if ((action->flags & PAPI_PROFIL_RANDOM && next_random(set) <= UINT16_MAX / 4) ||
        (action->flags & PAPI_PROFIL_COMPRESS && next_random(set) < value))
        return;
    if (size == sizeof(uint64_t))
        ++*(uint64_t *)bucket;
    else if (size == sizeof(uint32_t))
        *(uint32_t *)bucket += value < UINT32_MAX;
    else
        *(uint16_t *)bucket += value < UINT16_MAX;
}

static void on_overflow(size_t index, void *address, void *context, void *arg)
{
    struct event_set *set = arg;
    const struct overflow_action *action = &set->config.events[index].overflow;

    if (action->histograms)
        add_sample(set, action, address);
    else if (action->handler)
        action->handler(set->handle, address, (long long)(1ULL << index), context);
}

static int refuse_overflow(int rc)
{
    if (rc == -EINVAL)
        return papi_fail_aloud(PAPI_ENOSUPP, "an event that is made of several cannot overflow");
    if (rc == -EOPNOTSUPP)
        return papi_fail_aloud(PAPI_ENOSUPP, "overflow needs a counter that can interrupt, on the "
                                             "calling thread alone; the simulator has none");
    if (rc == -ENOSPC)
        return papi_fail_aloud(PAPI_ECNFLCT, "no counter is left for the overflow");
    if (rc == -EBUSY)
        return papi_fail_aloud(PAPI_ECNFLCT,
                               "the program has its own handler for the overflow signal");
    return papi_error(papi_code_of(rc));
}

int overflow_arm(struct event_set *set, const struct set_config *config,
                 struct hwcount_set *counters)
{
    const struct overflow_callback callback = {.fn_with_context = on_overflow, .arg = set};

    for (size_t i = 0; i < config->count; i++) {
        int threshold = config->events[i].overflow.threshold;
        int rc = threshold ? set_on_overflow(counters, i, (uint64_t)threshold, callback) : 0;

        if (rc != 0)
            return refuse_overflow(rc);
    }
    return PAPI_OK;
}

/* On success, the set owns action.histograms. */
static int set_action(int handle, int code, struct overflow_action action)
{
    struct event_set *set;
    int rc = event_set_find_stopped(handle, &set);

    if (rc != PAPI_OK)
        return rc;
    if (!set->config.has_component)
        return papi_error(PAPI_ENOCMP);

    int position = event_set_position(set, code);
    if (position < 0)
        return papi_fail(PAPI_ENOEVNT, "the event is not in the set");

    struct overflow_action old = set->config.events[position].overflow;
    if (action.threshold < 0 || (!action.threshold && !old.threshold) ||
        (action.threshold && !action.handler && !action.histograms))
        return papi_error(PAPI_EINVAL);
    if (!set->counters)
        return papi_error(PAPI_ECLOST);
    rc = set_on_overflow(set->counters, (size_t)position, (uint64_t)action.threshold,
                         (struct overflow_callback){.fn_with_context = on_overflow, .arg = set});
    if (rc != 0)
        return refuse_overflow(rc);
    set->config.events[position].overflow = action;
    free(old.histograms);
    return PAPI_OK;
}

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    /*
     * The kernel's overflow serves for PAPI_OVERFLOW_FORCE_SW too, and is more exact than a timer.
     */
    (void)flags;
    return set_action(
        handle, code,
        (struct overflow_action){.threshold = threshold, .handler = threshold ? handler : NULL});
}

int PAPI_sprofil(PAPI_sprofil_t *histograms, int count, int handle, int code, int threshold,
                 int flags)
{
    int buckets = flags & PAPI_PROFIL_BUCKETS;

    if (!threshold)
        return set_action(handle, code, (struct overflow_action){0});
    if (flags & (PAPI_PROFIL_DATA_EAR | PAPI_PROFIL_INST_EAR))
        return papi_error(PAPI_ENOSUPP);
    if (!histograms || count <= 0 || buckets & (buckets - 1))
        return papi_error(PAPI_EINVAL);
    for (int i = 0; i < count; i++)
        if (!histograms[i].pr_base || histograms[i].pr_scale < CATCH_ALL_SCALE)
            return papi_error(PAPI_EINVAL);

    struct overflow_action action = {.threshold = threshold,
                                     .histograms = calloc((size_t)count, sizeof(*histograms)),
                                     .histogram_count = count,
                                     .flags = flags};
    if (!action.histograms)
        return papi_error(PAPI_ENOMEM);
    memcpy(action.histograms, histograms, (size_t)count * sizeof(*histograms));

    int rc = set_action(handle, code, action);
    if (rc != PAPI_OK)
        free(action.histograms);
    return rc; /* NOLINT(clang-analyzer-unix.Malloc): the set owns the copy now. */
}

int PAPI_profil(void *buckets, unsigned size, vptr_t start, unsigned scale, int handle, int code,
                int threshold, int flags)
{
    return PAPI_sprofil(&(PAPI_sprofil_t){buckets, size, start, scale}, 1, handle, code, threshold,
                        flags);
}

int PAPI_get_overflow_event_index(int handle, long long vector, int *indexes, int *count)
{
    const struct event_set *set = event_set_of(handle);
    int found = 0;

    if (!vector || !indexes || !count || *count < 1)
        return papi_error(PAPI_EINVAL);
    if (!set)
        return event_set_refusal(handle);
    if (!set->config.count)
        return papi_error(PAPI_EINVAL);
    for (size_t i = 0; i < set->config.count && found < *count; i++)
        if ((unsigned long long)vector >> i & 1)
            indexes[found++] = (int)i;
    *count = found;
    return PAPI_OK;
}
