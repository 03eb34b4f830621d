#include "papi/handles.h"

#include <stdlib.h>

#include "papi/thread_state.h"

/*
 * Programs use handles to index small arrays. So the first few are used in turn, which still tells
 * a stale handle from a new one for a while.
 */
enum { ROTATED_HANDLES = 64 };

struct event_set *event_sets[MAX_EVENT_SETS];

/* These change only under the lock. */
static int next_handle, handles_used;

static bool is_free(int handle)
{
    return !event_sets[handle] || !event_sets[handle]->is_taken;
}

static int free_handle(void)
{
    for (int tries = 0; tries < ROTATED_HANDLES; tries++) {
        int handle = next_handle;

        next_handle = (handle + 1) % ROTATED_HANDLES;
        if (is_free(handle))
            return handle;
    }
    for (int handle = ROTATED_HANDLES; handle < MAX_EVENT_SETS; handle++)
        if (is_free(handle))
            return handle;
    return PAPI_NULL;
}

static struct event_set *take_set(struct owner owner)
{
    int handle = free_handle();

    if (handle == PAPI_NULL)
        return NULL;

    struct event_set *set = event_sets[handle];
    if (!set) {
        set = calloc(1, sizeof(*set));
        if (!set)
            return NULL;
        set->user = EVENT_SET_NO_USER;
        set->handle = handle;
        __atomic_store_n(&event_sets[handle], set, __ATOMIC_RELEASE);
    }
    if (handle >= handles_used)
        handles_used = handle + 1;
    set->is_taken = true;
    set->owner = owner;
    __atomic_store_n(&set->user, owner.thread, __ATOMIC_RELEASE);
    return set;
}

int event_set_create(int *handle)
{
    papi_thread->on_exit = event_sets_destroy_own;
    owner_lock();

    struct event_set *set = take_set(papi_thread->owner);
    owner_unlock();
    if (!set)
        return papi_error(PAPI_ENOMEM);
    *handle = set->handle;
    return PAPI_OK;
}

int event_set_refusal(int handle)
{
    const struct event_set *set = NULL;

    if ((unsigned)handle < MAX_EVENT_SETS)
        set = __atomic_load_n(&event_sets[handle], __ATOMIC_ACQUIRE);
    if (set && __atomic_load_n(&set->user, __ATOMIC_RELAXED) != EVENT_SET_NO_USER)
        return papi_error(PAPI_EPERM);
    return papi_error(PAPI_ENOEVST);
}

int event_set_find_stopped(int handle, struct event_set **set)
{
    *set = event_set_of(handle);
    if (!*set)
        return event_set_refusal(handle);
    return (*set)->is_running ? papi_error(PAPI_EISRUN) : PAPI_OK;
}

static void empty_set(struct event_set *set)
{
    hwcount_close(set->counters);
    set->counters = NULL;
    set->is_running = false;
    for (size_t i = 0; i < set->config.count; i++)
        free(set->config.events[i].overflow.histograms);
    memset(&set->config, 0, sizeof(set->config));
}

static void destroy_set(struct event_set *set)
{
    __atomic_store_n(&set->user, EVENT_SET_NO_USER, __ATOMIC_RELAXED);
    empty_set(set);
    owner_lock();
    set->is_taken = false;
    owner_unlock();
}

int PAPI_cleanup_eventset(int handle)
{
    struct event_set *set;
    int rc = event_set_find_stopped(handle, &set);

    if (rc == PAPI_OK)
        empty_set(set);
    return rc;
}

int PAPI_destroy_eventset(int *handle)
{
    struct event_set *set;

    if (!handle)
        return papi_error(PAPI_EINVAL);

    int rc = event_set_find_stopped(*handle, &set);
    if (rc != PAPI_OK)
        return rc;
    if (set->config.count)
        return papi_fail(PAPI_EINVAL, "the event set still has events; clean it up first");
    destroy_set(set);
    *handle = PAPI_NULL;
    return PAPI_OK;
}

/* Returns the next set from `*handle` on that this thread made, before a fork or since. */
static struct event_set *next_own_set(int *handle)
{
    struct event_set *found = NULL;

    owner_lock();
    while (!found && *handle < handles_used) {
        struct event_set *set = event_sets[(*handle)++];

        if (set && set->is_taken && set->owner.thread == owner_thread)
            found = set;
    }
    owner_unlock();
    return found;
}

void event_sets_destroy_own(void)
{
    int handle = 0;

    for (struct event_set *set; (set = next_own_set(&handle));)
        destroy_set(set);
}

void event_sets_revoke_all(void)
{
    event_sets_destroy_own();
    owner_lock();
    for (int handle = 0; handle < handles_used; handle++)
        if (event_sets[handle])
            __atomic_store_n(&event_sets[handle]->user, EVENT_SET_NO_USER, __ATOMIC_RELAXED);
    next_handle = 0;
    owner_unlock();
}

bool event_set_has_running_twin(const struct event_set *set)
{
    const struct set_config *config = &set->config;
    int handle = 0;

    for (const struct event_set *other; (other = next_own_set(&handle));)
        if (other->is_running && event_set_of(other->handle) && other->config.tid == config->tid &&
            other->config.has_cpu == config->has_cpu && other->config.cpu == config->cpu)
            return true;
    return false;
}

int event_set_position(const struct event_set *set, int code)
{
    for (size_t i = 0; i < set->config.count; i++)
        if (set->config.events[i].code == code)
            return (int)i;
    return -1;
}
