/*
 * Linked into hwcount-faulty. Of the process's allocations and calls through sys/kernel.h, the one
 * whose number is in $HWCOUNT_FAULT fails. With 0, none does, and their number is printed.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/kernel.h"

static long chosen, calls;
static pid_t self;

static __attribute__((constructor)) void begin(void)
{
    const char *number = getenv("HWCOUNT_FAULT");

    chosen = number ? strtol(number, NULL, 10) : 0;
    self = getpid();
}

static __attribute__((destructor)) void end(void)
{
    if (!chosen)
        fprintf(stderr, "%ld\n", calls);
}

static bool fails(void)
{
    if (self != getpid() || ++calls != chosen)
        return false;
    errno = ENOMEM;
    return true;
}

#ifndef __SANITIZE_ADDRESS__
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

/*
 * libdw does not survive a failed allocation, so its own are spared. hwcount looks for room before
 * it calls libdw, which profiles/limits.bats tests under a real limit.
 */
static bool fails_for(const void *caller)
{
    Dl_info library;

    return fails() && !(dladdr(caller, &library) && strstr(library.dli_fname, "/libdw."));
}

void *malloc(size_t size)
{
    return fails_for(__builtin_return_address(0)) ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails_for(__builtin_return_address(0)) ? NULL : real_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails_for(__builtin_return_address(0)) ? NULL : real_realloc(memory, size);
}
#endif

#define WRAP(type, name, parameters, arguments)                                                    \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type faulty_##name parameters __asm__("__wrap_" #name);                                        \
    type faulty_##name parameters                                                                  \
    {                                                                                              \
        return fails() ? -EIO : real_##name arguments;                                             \
    }

/* clang-format off */
WRAP(int, kernel_perf_open, (struct perf_event_attr *attr, pid_t pid, int cpu, int leader,
     unsigned flags), (attr, pid, cpu, leader, flags))
WRAP(ssize_t, kernel_perf_read, (int fd, void *buffer, size_t size), (fd, buffer, size))
WRAP(int, kernel_perf_enable, (int fd), (fd))
WRAP(int, kernel_perf_disable, (int fd), (fd))
WRAP(int, kernel_perf_map, (int fd, size_t size, void **ring), (fd, size, ring))
WRAP(int, kernel_perf_redirect, (int fd, int owner), (fd, owner))
WRAP(int, kernel_open, (const char *path), (path))
/* clang-format on */
