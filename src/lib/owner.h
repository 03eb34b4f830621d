/* Tells a thread from every other thread, and from its own copy in a forked child. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Unlike the ids of the kernel and of libc, these numbers are never used twice. */
struct owner {
    uint64_t thread, process;
    const uint64_t *current; /* Points to this process's number, in a page that a fork wipes. */
};

/* The calling thread's number. It is 0 until the thread first calls owner_claim(). */
extern THREAD_LOCAL uint64_t owner_thread;

/* Makes the calling thread the owner. Returns false without memory. */
bool owner_claim(struct owner *owner);

static inline bool owner_is_in_process(const struct owner *owner)
{
    return __atomic_load_n(owner->current, __ATOMIC_RELAXED) == owner->process;
}

static inline bool owner_is_caller(const struct owner *owner)
{
    return owner->thread == owner_thread && owner_is_in_process(owner);
}

/* The lock for all that threads share, such as libpfm4, which has none. A fork waits for it. */
void owner_lock(void);
void owner_unlock(void);

/* The kernel's id of the calling thread. glibc has gettid() only from 2.30. */
pid_t current_tid(void);
