#include "inspect/known_programs.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "inspect/known_loops.h"
#include "sys/clock.h"

enum {
    FRESH_PAGES = 1000,
    FAR_PAGES = 1 << 14, /* The largest TLBs hold a quarter of these. */
    COLD_PAGES = 1 << 12,
    COLD_LINES_IN_A_PAGE = 4,
    COLD_LINES = COLD_PAGES * COLD_LINES_IN_A_PAGE,
};

/* A sanitizer's own accesses would be counted too. */
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "undefined")))

static size_t page_size(void)
{
    return (size_t)getpagesize();
}

static void avoid_huge_pages(char *memory, size_t size)
{
    madvise(memory, size, MADV_NOHUGEPAGE);
}

UNINSTRUMENTED static uint64_t touch_fresh_pages(char *memory)
{
    size_t step = page_size();

    for (size_t i = 0; i < FRESH_PAGES; i++)
        *(volatile char *)(memory + i * step) = 1;
    return FRESH_PAGES;
}

/*
 * Visits each of `count` places once, in an order that no prefetcher can follow. `count` is a power
 * of two. The memory holds zeros, and adding them makes each load wait for the one before.
 */
UNINSTRUMENTED __attribute__((noinline)) static uint64_t scatter(char *memory, size_t count,
                                                                 size_t step, bool stores)
{
    size_t place = 0;

    for (size_t i = 0; i < count; i++) {
        volatile char *far = memory + place * step;

        if (stores)
            *far = 0;
        else
            place += (unsigned char)*far;
        place = (place * 1664525 + 1013904223) & (count - 1);
    }
    return count;
}

static uint64_t load_far_pages(char *memory)
{
    return scatter(memory, FAR_PAGES, page_size(), false);
}

/* These two run the same instructions as often, all on one line. */
static uint64_t load_one_line(char *memory)
{
    return scatter(memory, COLD_LINES, 0, false);
}

_Static_assert(FAR_PAGES == COLD_LINES, "load_one_line() is the control of both");

static uint64_t store_one_line(char *memory)
{
    return scatter(memory, COLD_LINES, 0, true);
}

/* Pages that are only read all show the kernel's page of zeros, and so take no memory. */
static void map_far_pages(char *memory, size_t size)
{
    avoid_huge_pages(memory, size);
    load_far_pages(memory);
}

#if HAS_KNOWN_LOOPS
static size_t cold_step(void)
{
    return page_size() / COLD_LINES_IN_A_PAGE;
}

static void flush_cold_lines(char *memory, size_t size)
{
    madvise(memory, size, MADV_HUGEPAGE);
    for (size_t at = 0; at < size; at += cold_step())
        *(volatile char *)(memory + at) = 0;
    for (size_t at = 0; at < size; at += cold_step())
        flush_line(memory + at);
}

static uint64_t load_cold_lines(char *memory)
{
    return scatter(memory, COLD_LINES, cold_step(), false);
}

static uint64_t store_cold_lines(char *memory)
{
    return scatter(memory, COLD_LINES, cold_step(), true);
}

#define RUN(loop, ...)                                                                             \
    static uint64_t run_##loop(char *memory)                                                       \
    {                                                                                              \
        (void)memory;                                                                              \
        loop_##loop(__VA_ARGS__);                                                                  \
        return KNOWN_ROUNDS;                                                                       \
    }
RUN(branches, KNOWN_ROUNDS)
RUN(coin_tosses, KNOWN_ROUNDS)
RUN(chain, KNOWN_ROUNDS)
RUN(hits, KNOWN_ROUNDS, memory)
RUN(arithmetic, KNOWN_ROUNDS)
#endif

#ifdef __x86_64__
/* A round is a tick of the time stamp counter while this thread is on a CPU. */
static uint64_t run_time_stamps(char *memory)
{
    int64_t began = clock_now(), used = clock_of_thread();
    uint64_t first = read_time_stamp();

    run_chain(memory);
    return (uint64_t)((double)(read_time_stamp() - first) * (double)(clock_of_thread() - used) /
                      (double)(clock_now() - began));
}
#endif

const struct known_program *known_program_named(const char *name)
{
    static const struct known_program programs[] = {
        {"fresh-pages", touch_fresh_pages, FRESH_PAGES, avoid_huge_pages},
        {"far-pages", load_far_pages, FAR_PAGES, map_far_pages, "warm-loads"},
        {"warm-loads", load_one_line, 1},
        {"warm-stores", store_one_line, 1},
#if HAS_KNOWN_LOOPS
        {"branches", run_branches, 1},
        {"coin-tosses", run_coin_tosses, 1},
        {"chain", run_chain, 1},
        {"hits", run_hits, 1},
        {"arithmetic", run_arithmetic, 1},
        {"cold-loads", load_cold_lines, COLD_PAGES, flush_cold_lines, "warm-loads"},
        {"cold-stores", store_cold_lines, COLD_PAGES, flush_cold_lines, "warm-stores"},
#endif
#ifdef __x86_64__
        {"time-stamps", run_time_stamps, 1},
#endif
    };

    for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
        if (strcmp(programs[i].name, name) == 0)
            return &programs[i];
    return NULL;
}

char *known_program_prepare(const struct known_program *program)
{
    size_t size = program->pages * page_size();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    if (program->prepare)
        program->prepare(memory, size);
    return memory;
}

void known_program_release(const struct known_program *program, char *memory)
{
    munmap(memory, program->pages * page_size());
}
