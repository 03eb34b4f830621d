#include "papi/thread_state.h"

#include <pthread.h>
#include <stdlib.h>

THREAD_LOCAL struct papi_thread *papi_thread;
struct papi_thread *papi_threads;

static pthread_key_t key;
static bool has_key;

void papi_thread_stop_counters(struct papi_thread *thread)
{
    hwcount_close(thread->classic);
    hwcount_close(thread->rate.set);
    thread->classic = thread->rate.set = NULL;
}

static void free_thread(void *state)
{
    struct papi_thread *thread = state;
    struct papi_thread **link = &papi_threads;

    if (thread->on_exit)
        thread->on_exit();
    papi_thread_stop_counters(thread);
    owner_lock();
    while (*link != state)
        link = &(*link)->next;
    *link = (*link)->next;
    owner_unlock();
    papi_thread = NULL;
    free(state);
}

static void make_key(void)
{
    has_key = pthread_key_create(&key, free_thread) == 0;
}

/* In a forked child, only the thread that forked lives on. */
static struct papi_thread *claim_after_fork(struct papi_thread *thread)
{
    struct owner owner;

    if (!owner_claim(&owner))
        return NULL;
    owner_lock();
    thread->owner = owner;
    owner_unlock();
    return thread;
}

struct papi_thread *papi_thread_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct papi_thread *thread = papi_thread;

    if (thread)
        return owner_is_in_process(&thread->owner) ? thread : claim_after_fork(thread);
    pthread_once(&once, make_key);
    thread = has_key ? calloc(1, sizeof(*thread)) : NULL;
    if (!thread || !owner_claim(&thread->owner) || pthread_setspecific(key, thread) != 0) {
        free(thread);
        return NULL;
    }
    owner_lock();
    thread->next = papi_threads;
    papi_threads = thread;
    owner_unlock();
    papi_thread = thread;
    return thread;
}
