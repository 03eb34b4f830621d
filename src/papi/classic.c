#include "papi/classic.h"

#include "lib/own_work.h"
#include "papi/event_codes.h"
#include "papi/thread_state.h"

int classic_start(struct hwcount_set **set, const int *codes, int count)
{
    struct arena arena = {0};
    struct hwcount_error error;
    const char *list = NULL;

    for (int i = 0; i < count; i++)
        if (!event_code_name(codes[i]))
            return papi_error(PAPI_ENOEVNT);
    for (int i = 0; i < count; i++)
        list = arena_join(&arena, list, ",",
                          event_text(&arena, event_code_name(codes[i]), PAPI_DOM_USER));
    if (arena.failed) {
        arena_free(&arena);
        return papi_error(PAPI_ENOMEM);
    }

    int rc = hwcount_open(set, list, 0, &error);
    arena_free(&arena);
    if (rc != 0)
        return papi_fail_aloud(papi_code_of(rc), error.message);
    papi_add_init_level(PAPI_LOW_LEVEL_INITED);
    rc = hwcount_start(*set);
    if (rc == 0)
        return PAPI_OK;
    hwcount_close(*set);
    *set = NULL;
    return papi_error(papi_code_of(rc));
}

int PAPI_num_counters(void)
{
    papi_add_init_level(PAPI_LOW_LEVEL_INITED);
    return PAPI_num_hwctrs();
}

int PAPI_start_counters(int *codes, int count)
{
    struct papi_thread *thread = papi_thread_get();

    if (!thread)
        return PAPI_ENOMEM;
    if (thread->classic)
        return papi_error(PAPI_EISRUN);
    if (!codes || count <= 0 || count > MAX_SET_EVENTS)
        return papi_error(PAPI_EINVAL);
    return classic_start(&thread->classic, codes, count);
}

/* If `sums` is not NULL, it is `values`, and the counts are added to it. */
static int take_counters(void *sums, void *values, size_t count)
{
    struct hwcount_set *set = papi_thread ? papi_thread->classic : NULL;
    int64_t taken[MAX_SET_EVENTS];

    if (!set)
        return papi_error(PAPI_ENOTRUN);
    if (!values || (int)count < 0 || hwcount_size(set) > MAX_SET_EVENTS)
        return papi_error(PAPI_EINVAL);

    int rc = hwcount_read(set, taken, count);
    for (int i = 0; i < hwcount_size(set) && rc == 0; i++)
        ((long long *)values)[i] = taken[i] + (sums ? ((long long *)sums)[i] : 0);
    return papi_error(papi_code_of(rc));
}

int PAPI_read_counters(long long *values, int count)
{
    return uncounted(take_counters, NULL, values, (unsigned)count);
}

int PAPI_accum_counters(long long *values, int count)
{
    return uncounted(take_counters, values, values, (unsigned)count);
}

/* In PAPI 5, this ends a rate call's counting too. */
int PAPI_stop_counters(long long *values, int count)
{
    struct papi_thread *thread = papi_thread;

    if (!thread || (!thread->classic && !thread->rate.set))
        return papi_error(PAPI_ENOTRUN);

    int rc = values && thread->classic ? PAPI_read_counters(values, count) : PAPI_OK;
    if (rc != PAPI_EINVAL)
        papi_thread_stop_counters(thread);
    return rc;
}
