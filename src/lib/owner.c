#include "lib/owner.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

THREAD_LOCAL uint64_t owner_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t *process_number;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

void owner_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void start_child(void)
{
    if (process_number)
        *process_number = 0;
    owner_unlock();
}

static void guard_forks(void)
{
    pthread_atfork(take_lock, owner_unlock, start_child);
}

void owner_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, guard_forks);
    take_lock();
}

/* MADV_WIPEONFORK also covers forks that bypass libc. Where it is refused, start_child() covers
 * those that do not. */
static uint64_t *map_wiped_page(void)
{
    size_t size = (size_t)getpagesize();
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (page == MAP_FAILED)
        return NULL;
    madvise(page, size, MADV_WIPEONFORK);
    return page;
}

bool owner_claim(struct owner *owner)
{
    static uint64_t last_number;

    owner_lock();
    if (!process_number)
        process_number = map_wiped_page();
    if (process_number && !*process_number)
        __atomic_store_n(process_number, ++last_number, __ATOMIC_RELAXED);
    if (!owner_thread)
        owner_thread = ++last_number;
    *owner = (struct owner){owner_thread, process_number ? *process_number : 0, process_number};
    owner_unlock();
    return owner->current;
}

pid_t current_tid(void)
{
    return (pid_t)syscall(SYS_gettid);
}
