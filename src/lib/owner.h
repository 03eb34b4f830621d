/* Telling this thread from every other, and from its own copy in a forked child. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

struct owner {
    uint64_t thread, process; /* never used twice, unlike the kernel's and libc's ids */
    const uint64_t *current;  /* this process's number, in a page that any kind of fork wipes */
};

extern THREAD_LOCAL uint64_t owner_thread;

/* False without memory. */
bool owner_claim(struct owner *owner);

static inline bool owner_is_in_process(const struct owner *owner)
{
    return __atomic_load_n(owner->current, __ATOMIC_RELAXED) == owner->process;
}

static inline bool owner_is_caller(const struct owner *owner)
{
    return owner->thread == owner_thread && owner_is_in_process(owner);
}

/* For what threads share: libpfm4 has no locks of its own. A fork waits for it. */
void owner_lock(void);
void owner_unlock(void);
