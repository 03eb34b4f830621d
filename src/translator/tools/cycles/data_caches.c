#include "translator/tools/cycles/data_caches.h"

#include "translator/tools/cycles/page_use.h"

enum { LINES_IN_PAGE = PAGE / LINE_SIZE, WAY_BITS = 3 };

/* A line next to one of so many last misses is taken to be part of the same stream. */
enum { STREAM_MEMORY = 32 };

enum level { LEVEL_L2, LEVEL_L3, LEVEL_MEMORY, LEVEL_OTHER_THREAD };

static const struct {
    uint32_t latency, gap, stream_gap;
} levels[] = {
    [LEVEL_L2] = {TICKS_L2_LATENCY, TICKS_L2_GAP, TICKS_L2_STREAM},
    [LEVEL_L3] = {TICKS_L3_LATENCY, TICKS_L3_GAP, TICKS_L3_STREAM},
    [LEVEL_MEMORY] = {TICKS_MEMORY_LATENCY, TICKS_MEMORY_GAP, TICKS_MEMORY_STREAM},
    [LEVEL_OTHER_THREAD] = {TICKS_SHARING_LATENCY, TICKS_MEMORY_GAP, TICKS_L3_GAP},
};

struct sharers data_caches_sharers;

/* It has no lock, as a race between threads only loses a line. */
static uint32_t l3[CORE_L3_LINES];

/*
 * Real caches are indexed by physical addresses, so pages that are a power of two apart do not
 * compete for a set. This spreads such pages too, and consecutive ones perfectly.
 */
static uint64_t color_of(uint64_t page)
{
    return page + (page >> 5) + (page >> 10) + (page >> 15);
}

/* Makes the tag the newest of its set, and returns whether it was there. */
static inline bool use_tag(uint32_t *set, uint32_t tag)
{
    uint32_t displaced = tag;

    for (int way = 0; way < WAYS; way++) {
        uint32_t next = __atomic_load_n(&set[way], __ATOMIC_RELAXED);

        __atomic_store_n(&set[way], displaced, __ATOMIC_RELAXED);
        if (next == tag)
            return true;
        displaced = next;
    }
    return false;
}

static inline bool use_line(uint32_t *tags, size_t size, uint64_t number)
{
    uint64_t page = number / LINES_IN_PAGE;
    uint64_t set = (color_of(page) * LINES_IN_PAGE + number % LINES_IN_PAGE) % (size / WAYS);

    return use_tag(tags + set * WAYS, (uint32_t)page);
}

static void use_page(uint32_t *tags, size_t size, uint64_t address)
{
    for (uint64_t i = 0; i < LINES_IN_PAGE; i++)
        use_line(tags, size, (address & -PAGE) / LINE_SIZE + i);
}

static bool misses_tlb(struct data_caches *caches, uint64_t page)
{
    return !use_tag(caches->tlb + color_of(page) % (CORE_TLB_PAGES / WAYS) * WAYS, (uint32_t)page);
}

/* The kernel has just cleared or copied a page that is written for the first time. */
static void write_page(struct data_caches *caches, uint64_t address, struct costs *costs)
{
    if (!page_use_write(address, costs))
        return;
    use_page(caches->l2, CORE_L2_LINES, address);
    use_page(l3, CORE_L3_LINES, address);
}

static struct line *set_of(struct data_caches *caches, uint64_t number)
{
    return &caches->lines[number % (CORE_L1_LINES / WAYS) * WAYS];
}

/* Returns the line, or else the one of its set that has gone unused for longest. */
static inline struct line *search(struct data_caches *caches, uint64_t number)
{
    struct line *set = set_of(caches, number);
    uint64_t least = UINT64_MAX;

    /* The way is in a rank's low bits, so that the loop needs no branch. */
    for (unsigned way = 0; way < WAYS; way++) {
        uint64_t is_other = set[way].number != number;

        least = MIN(least, ((set[way].last_use + 1) & -is_other) << WAY_BITS | way);
    }
    return &set[least % WAYS];
}

static const struct line *recently_missed(struct data_caches *caches, uint64_t number)
{
    const struct line *line = &caches->lines[*data_caches_hint(caches, number)];
    uint32_t age = caches->miss_count - caches->miss_serials[line - caches->lines];

    /* A hint that a newer line has taken over says nothing about this one. */
    if (line->number != number && age < STREAM_MEMORY) {
        line = search(caches, number);
        age = caches->miss_count - caches->miss_serials[line - caches->lines];
    }
    return line->number == number && age < STREAM_MEMORY ? line : NULL;
}

/* Whether the last misses had a constant stride, in up to four streams that take turns. */
static bool continues_stride(const struct data_caches *caches, uint64_t address)
{
    bool continues = false;

    for (uint32_t streams = 1; streams <= RECENT_MISSES / 2; streams++) {
        uint64_t last = caches->missed[(caches->miss_count - streams) % RECENT_MISSES];
        uint64_t before = caches->missed[(caches->miss_count - 2 * streams) % RECENT_MISSES];

        continues |= (address - last == last - before) &
                     (address - last + CORE_LONGEST_STRIDE <= 2 * (uint64_t)CORE_LONGEST_STRIDE);
    }
    return continues;
}

static enum level find_level(struct data_caches *caches, uint64_t number)
{
    if (use_line(caches->l2, CORE_L2_LINES, number))
        return LEVEL_L2;
    return use_line(l3, CORE_L3_LINES, number) ? LEVEL_L3 : LEVEL_MEMORY;
}

/* Returns when the line can be used. */
static uint64_t transfer(struct data_caches *caches, uint64_t address, enum level level,
                         bool has_walk, uint64_t now, uint64_t start)
{
    const struct line *neighbour = recently_missed(caches, address / LINE_SIZE - 1);
    uint64_t latency = levels[level].latency + (has_walk ? TICKS_TLB_LATENCY : 0);
    uint64_t gap = levels[level].gap;

    if (!neighbour)
        neighbour = recently_missed(caches, address / LINE_SIZE + 1);
    if (neighbour || continues_stride(caches, address)) {
        start = neighbour ? neighbour->arrival : start;
        latency = 0;
        gap = levels[level].stream_gap;
    }
    caches->next_transfer = MAX(caches->next_transfer, now) + gap + (has_walk ? TICKS_TLB_GAP : 0);
    return MAX(start + latency, caches->next_transfer);
}

static inline __attribute__((always_inline)) uint64_t
access_line(struct data_caches *caches, uint64_t address, enum access access, bool is_stale,
            uint64_t now, uint64_t start, struct costs *costs)
{
    uint64_t number = address / LINE_SIZE;
    struct line *line = search(caches, number);
    bool is_write = access == ACCESS_STORE || access == ACCESS_UPDATE;
    bool is_missing = line->number != number || is_stale;

    *data_caches_hint(caches, number) = (uint16_t)(line - caches->lines);
    line->last_use = now;
    if (is_write) {
        write_page(caches, address, costs);
        line->written_number = number;
    } else if (is_missing) {
        line->written_number = 0;
    }
    if (!is_missing)
        return access == ACCESS_STORE ? now : MAX(start + TICKS_LOAD_LATENCY, line->arrival);

    /* A file's page is taken to be in the last level, so that starting a program weighs little. */
    bool has_walk = misses_tlb(caches, address / PAGE);
    if (has_walk && access == ACCESS_LOAD && page_use_read(address, costs))
        use_page(l3, CORE_L3_LINES, address);

    enum level level = find_level(caches, number);
    level = is_stale && level != LEVEL_MEMORY ? LEVEL_OTHER_THREAD : level;
    costs->sharing_misses += is_stale;
    costs->l2_store_misses += level != LEVEL_L2 && access == ACCESS_STORE;
    costs->l2_load_misses +=
        level != LEVEL_L2 && (access == ACCESS_LOAD || access == ACCESS_UPDATE);

    uint64_t arrival = transfer(caches, address, level, has_walk, now, start);
    line->number = number;
    line->arrival = access == ACCESS_STORE ? 0 : arrival;
    caches->miss_serials[line - caches->lines] = caches->miss_count;
    caches->missed[caches->miss_count++ % RECENT_MISSES] = address;
    if (access == ACCESS_STORE || access == ACCESS_PREFETCH)
        return caches->next_transfer;
    return MAX(start + TICKS_LOAD_LATENCY, arrival);
}

uint64_t data_caches_access(struct data_caches *caches, uint64_t address, enum access access,
                            uint64_t now, uint64_t start, struct costs *costs)
{
    return access_line(caches, address, access, false, now, start, costs);
}

uint64_t data_caches_take_line(struct data_caches *caches, uint64_t address, enum access access,
                               uint64_t now, uint64_t start, struct costs *costs)
{
    return access_line(caches, address, access, true, now, start, costs);
}

void data_caches_kernel_writes(struct data_caches *caches, uint64_t start, uint64_t end,
                               struct costs *costs)
{
    for (uint64_t page = start & -PAGE; start < end && page < end; page += PAGE)
        write_page(caches, page, costs);
}

void data_caches_notice_releases(struct data_caches *caches)
{
    uint32_t generation = __atomic_load_n(&page_use_generation, __ATOMIC_RELAXED);

    if (caches->page_generation == generation)
        return;
    caches->page_generation = generation;
    for (size_t i = 0; i < CORE_L1_LINES; i++)
        caches->lines[i].written_number = 0;
}
