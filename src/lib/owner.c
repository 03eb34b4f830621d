#include "lib/owner.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

THREAD_LOCAL uint64_t owner_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

void owner_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void guard_forks(void)
{
    pthread_atfork(take_lock, owner_unlock, owner_unlock);
}

void owner_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, guard_forks);
    take_lock();
}

static uint64_t *wiped_page(void)
{
    size_t size = (size_t)getpagesize();
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (page != MAP_FAILED && madvise(page, size, MADV_WIPEONFORK) == 0)
        return page;
    if (page != MAP_FAILED)
        munmap(page, size);
    return NULL;
}

bool owner_claim(struct owner *owner)
{
    static uint64_t numbers;
    static uint64_t *current;

    owner_lock();
    current = current ? current : wiped_page();
    if (current && !*current)
        __atomic_store_n(current, ++numbers, __ATOMIC_RELAXED);
    owner_thread = owner_thread ? owner_thread : ++numbers;
    *owner = (struct owner){owner_thread, current ? *current : 0, current};
    owner_unlock();
    return owner->current;
}
