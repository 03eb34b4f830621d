/* Reads a hardware counter of this thread without entering the kernel. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sys/kernel.h"

static inline void user_read_request(struct perf_event_attr *attr)
{
#ifdef __aarch64__
    attr->config1 |= 2; /* This bit is the driver's rdpmc term. */
#else
    (void)attr;
#endif
}

/* `index` is that of the counter's page, which counts from 1. */
static inline __attribute__((always_inline)) bool user_read_register(uint32_t index,
                                                                     uint64_t *value)
{
#if defined(__x86_64__)
    *value = __builtin_ia32_rdpmc((int)index - 1);
    return true;
#elif defined(__aarch64__)
#define COUNTER(n)                                                                                 \
    case n + 1:                                                                                    \
        __asm__ volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(*value));                             \
        return true;
#define FIVE(tens, a, b, c, d, e)                                                                  \
    COUNTER(tens##a) COUNTER(tens##b) COUNTER(tens##c) COUNTER(tens##d) COUNTER(tens##e)
#define TEN(tens) FIVE(tens, 0, 1, 2, 3, 4) FIVE(tens, 5, 6, 7, 8, 9)
    /* Choosing one through PMSELR_EL0 would race with the kernel. */
    switch (index) {
        TEN()
        TEN(1) TEN(2) COUNTER(30) case 32 : __asm__ volatile("mrs %0, pmccntr_el0" : "=r"(*value));
        return true;
    default:
        return false;
    }
#undef TEN
#undef FIVE
#undef COUNTER
#else
    (void)index;
    *value = 0;
    return false;
#endif
}

/* Returns false unless the counter is on the CPU now, and has never had to wait for it. */
static inline __attribute__((always_inline)) bool
user_read(const volatile struct perf_event_mmap_page *page, uint64_t *count)
{
    uint32_t sequence;

    do {
        sequence = page->lock;

        uint32_t index = page->index;
        uint64_t value;
        if (!index || !page->cap_user_rdpmc || page->time_enabled != page->time_running ||
            !user_read_register(index, &value))
            return false;

        unsigned unused = -page->pmc_width & 63;
        *count = (uint64_t)(page->offset + ((int64_t)(value << unused) >> unused));
    } while (page->lock != sequence);
    return true;
}
