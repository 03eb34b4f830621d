/* Fresh pages, each of which faults once when it is written. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

#include "resident_code.h"

#define APART __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
/* It keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

INLINED volatile char *fresh_pages(long count)
{
    size_t size = (size_t)count << 16;
    void *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    madvise(memory, size, MADV_NOHUGEPAGE);
    return (volatile char *)memory;
}
