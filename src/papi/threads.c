/* Starts and shuts down the library, and registers threads with it. */
#include <pthread.h>

#include "papi/handles.h"
#include "papi/thread_state.h"

static unsigned long (*get_thread_id)(void);

static void unregister(struct papi_thread *thread)
{
    thread->is_registered = false;
    memset(thread->specific, 0, sizeof(thread->specific));
}

int PAPI_library_init(int version)
{
    if (version != PAPI_VER_CURRENT)
        return PAPI_EINVAL;
    if (!papi_thread_get())
        return PAPI_ENOMEM;
    papi_add_init_level(PAPI_LOW_LEVEL_INITED);
    return PAPI_register_thread() == PAPI_OK ? PAPI_VER_CURRENT : PAPI_ENOMEM;
}

void PAPI_shutdown(void)
{
    event_sets_revoke_all();
    if (papi_thread)
        papi_thread_stop_counters(papi_thread);
    owner_lock();
    for (struct papi_thread *thread = papi_threads; thread; thread = thread->next)
        unregister(thread);
    owner_unlock();
    __atomic_store_n(&get_thread_id, NULL, __ATOMIC_RELAXED);
    papi_reset_library();
}

int PAPI_thread_init(unsigned long (*get_id)(void))
{
    if (!papi_is_ready())
        return papi_error(PAPI_ENOINIT);
    if (!get_id)
        return papi_error(PAPI_EINVAL);
    __atomic_store_n(&get_thread_id, get_id, __ATOMIC_RELAXED);
    papi_add_init_level(PAPI_THREAD_LEVEL_INITED);
    return PAPI_register_thread();
}

unsigned long PAPI_thread_id(void)
{
    unsigned long (*get_id)(void) = __atomic_load_n(&get_thread_id, __ATOMIC_RELAXED);

    return get_id ? get_id() : (unsigned long)PAPI_EMISC;
}

int PAPI_register_thread(void)
{
    if (!papi_is_ready())
        return papi_error(PAPI_ENOINIT);

    struct papi_thread *thread = papi_thread_get();
    PAPI_thread_id_t id = PAPI_thread_id();
    if (!thread)
        return PAPI_ENOMEM;
    if (id == (unsigned long)PAPI_EMISC)
        id = (PAPI_thread_id_t)current_tid();
    owner_lock();
    thread->id = id;
    thread->is_registered = true;
    owner_unlock();
    return PAPI_OK;
}

int PAPI_unregister_thread(void)
{
    struct papi_thread *thread = papi_thread;

    if (!thread)
        return papi_error(PAPI_EMISC);
    owner_lock();

    bool was_registered = thread->is_registered;
    unregister(thread);
    owner_unlock();
    if (!was_registered)
        return papi_error(PAPI_EMISC);
    event_sets_destroy_own();
    return PAPI_OK;
}

/* Returns how many registered threads were stored, or with no arrays how many there are. */
static int list_threads(PAPI_thread_id_t *ids, void **data, int tag, int room)
{
    int count = 0;

    papi_thread_get();
    owner_lock();
    for (const struct papi_thread *thread = papi_threads; thread; thread = thread->next) {
        if (!thread->is_registered || !owner_is_in_process(&thread->owner))
            continue;
        if ((ids || data) && count >= room)
            break;
        if (ids)
            ids[count] = thread->id;
        if (data)
            data[count] = thread->specific[tag];
        count++;
    }
    owner_unlock();
    return count;
}

int PAPI_list_threads(PAPI_thread_id_t *ids, int *count)
{
    if (!count || (ids && *count <= 0))
        return papi_error(PAPI_EINVAL);
    *count = list_threads(ids, NULL, 0, *count);
    return PAPI_OK;
}

int PAPI_get_thr_specific(int tag, void **pointer)
{
    int slot = tag & ~PAPI_TLS_ALL_THREADS;

    if (!papi_is_ready())
        return papi_error(PAPI_ENOINIT);
    if (!pointer || slot < 0 || slot > PAPI_USR2_TLS)
        return papi_error(PAPI_EINVAL);
    if (tag & PAPI_TLS_ALL_THREADS) {
        PAPI_all_thr_spec_t *all = (PAPI_all_thr_spec_t *)pointer;

        all->num = list_threads(all->id, all->data, slot, all->num);
        return PAPI_OK;
    }
    owner_lock();
    *pointer = papi_thread ? papi_thread->specific[slot] : NULL;
    owner_unlock();
    return PAPI_OK;
}

int PAPI_set_thr_specific(int tag, void *pointer)
{
    int rc = PAPI_register_thread();

    if (rc != PAPI_OK)
        return rc;
    if (tag < 0 || tag > PAPI_USR2_TLS)
        return papi_error(PAPI_EINVAL);
    owner_lock();
    papi_thread->specific[tag] = pointer;
    owner_unlock();
    return PAPI_OK;
}

static pthread_mutex_t user_locks[PAPI_NUM_LOCK] = {PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
                                                    PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};

int PAPI_lock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK || pthread_mutex_lock(&user_locks[lock]) != 0)
        return papi_error(PAPI_EINVAL);
    return PAPI_OK;
}

int PAPI_unlock(int lock)
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK || pthread_mutex_unlock(&user_locks[lock]) != 0)
        return papi_error(PAPI_EINVAL);
    return PAPI_OK;
}
