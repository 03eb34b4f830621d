#include "translator/tools/cycles/data_caches.h"

#include "translator/base/memory.h"
#include "translator/tools/cycles/page_use.h"

enum { LINES_IN_PAGE = PAGE / LINE_SIZE };
enum { L2_SETS = CORE_L2_LINES / WAYS, L3_SETS = CORE_L3_LINES / WAYS };

_Static_assert(L3_SETS % L2_SETS == 0 && L3_SETS <= UINT16_MAX + 1, "see struct near_page");

/* A line next to one of so many last misses is taken to be part of the same stream. */
enum { STREAM_MEMORY = 32 };

enum level { LEVEL_L2, LEVEL_L3, LEVEL_MEMORY, LEVEL_OTHER_THREAD, LEVEL_CONTESTED };

static const struct {
    uint32_t latency, gap, stream_gap;
} levels[] = {
    [LEVEL_L2] = {TICKS_L2_LATENCY, TICKS_L2_GAP, TICKS_L2_STREAM},
    [LEVEL_L3] = {TICKS_L3_LATENCY, TICKS_L3_GAP, TICKS_L3_STREAM},
    [LEVEL_MEMORY] = {TICKS_MEMORY_LATENCY, TICKS_MEMORY_GAP, TICKS_MEMORY_STREAM},
    [LEVEL_OTHER_THREAD] = {TICKS_SHARING_LATENCY, TICKS_MEMORY_GAP, TICKS_L3_GAP},
    /* No prefetch can foresee these. */
    [LEVEL_CONTESTED] = {TICKS_SHARING_LATENCY, TICKS_SHARING_GAP},
};

static struct sharers *sharers;

/* It has no lock, as a race between threads only loses a line. */
static struct tag_set l3[L3_SETS];

void data_caches_start(void)
{
    if (sharers)
        return;
    sharers = memory_map_or_end(sizeof(*sharers));
    page_use_start();
}

/*
 * Real caches are indexed by physical addresses, so pages that are a power of two apart do not
 * compete for a set. This spreads such pages too, and consecutive ones perfectly.
 */
static uint64_t color_of(uint64_t page)
{
    return page + (page >> 5) + (page >> 10) + (page >> 15);
}

static size_t first_set_of(uint64_t page)
{
    return color_of(page) * LINES_IN_PAGE % L3_SETS;
}

static SELDOM void use_page(struct tag_set *sets, size_t set_count, uint64_t page)
{
    for (uint64_t i = 0; i < LINES_IN_PAGE; i++)
        tag_set_use(&sets[first_set_of(page) % set_count + i], page);
}

static inline enum page_rights rights_in(uint64_t page)
{
    uint8_t state = page_use_state(page * PAGE);

    return MAY_PREFETCH + (state != USE_NONE) + page_use_is_writable(state);
}

static inline struct near_page *near_page_for(struct data_caches *caches, uint64_t page)
{
    return &caches->near_pages[page % NEAR_PAGES];
}

/* Brings the page into the first level, and returns whether the second lacked it too. */
static ALWAYS_INLINE bool misses_tlb(struct data_caches *caches, uint64_t page)
{
    if (LIKELY(near_page_for(caches, page)->number == (uint32_t)page))
        return false;
    *near_page_for(caches, page) =
        (struct near_page){(uint32_t)page, (uint16_t)first_set_of(page), rights_in(page)};
    return !tag_set_use(&caches->tlb[color_of(page) % ARRAY_SIZE(caches->tlb)], page);
}

/* The kernel has just cleared or copied a page that is written for the first time. */
static void write_page(struct data_caches *caches, uint64_t address, struct costs *costs)
{
    if (!page_use_write(address, costs))
        return;
    use_page(caches->l2, L2_SETS, address / PAGE);
    use_page(l3, L3_SETS, address / PAGE);
}

/* A page that is first read is taken to be in the last level, so that a start weighs little. */
static SELDOM enum page_rights touch_page(struct data_caches *caches, uint64_t address,
                                          bool is_write, struct costs *costs)
{
    if (is_write)
        write_page(caches, address, costs);
    else if (page_use_read(address, costs))
        use_page(l3, L3_SETS, address / PAGE);
    return rights_in(address / PAGE);
}

static inline uint8_t tag_of(uint32_t number)
{
    return (uint8_t)(number / L1_SETS);
}

/* The top bit of each byte that is 0, and perhaps of some above it. */
static inline uint64_t zero_bytes(uint64_t bytes)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;

    return (bytes - ones) & ~bytes & ones << 7;
}

static inline struct line *find_line(struct data_caches *caches, uint32_t number)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t tags;

    __builtin_memcpy(&tags, caches->line_tags[number % L1_SETS], sizeof(tags));
    for (uint64_t ways = zero_bytes(tags ^ tag_of(number) * ones); ways; ways &= ways - 1) {
        struct line *line = &caches->lines[number % L1_SETS][(unsigned)__builtin_ctzll(ways) / 8];

        if (line->number == number)
            return line;
    }
    return NULL;
}

/* Another line that shares an entry in `usable` loses only the time to put itself back. */
static inline void make_unusable(struct data_caches *caches, uint64_t number)
{
    caches->usable[number % USABLE_LINES] = caches->usable[~number % USABLE_LINES] = 0;
}

static inline struct line *replace_line(struct data_caches *caches, uint32_t number)
{
    size_t set = number % L1_SETS, way = caches->oldest_ways[set]++ % WAYS;
    struct line *line = &caches->lines[set][way];

    make_unusable(caches, line->number);
    caches->line_tags[set][way] = tag_of(number);
    line->number = number;
    return line;
}

static inline const struct line *recently_missed(struct data_caches *caches, uint32_t number)
{
    if ((uint16_t)(caches->miss_count - caches->miss_marks[number % MISS_MARKS]) >= STREAM_MEMORY)
        return NULL;

    const struct line *line = find_line(caches, number);

    return line && caches->miss_count - line->serial < STREAM_MEMORY ? line : NULL;
}

/* Whether the last misses had a constant stride, in up to four streams that take turns. */
static inline bool continues_stride(const struct data_caches *caches, uint64_t address)
{
    const uint64_t *next = &caches->missed[caches->miss_count % RECENT_MISSES + RECENT_MISSES];

#pragma GCC unroll 4
    for (ptrdiff_t streams = 1; streams <= RECENT_MISSES / 2; streams++)
        if (address + next[-2 * streams] == 2 * next[-streams] &&
            address - next[-streams] + CORE_LONGEST_STRIDE <= 2 * (uint64_t)CORE_LONGEST_STRIDE)
            return true;
    return false;
}

static ALWAYS_INLINE enum level find_level(struct data_caches *caches, uint64_t address)
{
    uint64_t page = address / PAGE;
    size_t set = near_page_for(caches, page)->first_set + address % PAGE / LINE_SIZE;

    __builtin_prefetch(&l3[set]);
    if (tag_set_use(&caches->l2[set % L2_SETS], page))
        return LEVEL_L2;
    return LEVEL_MEMORY - tag_set_use(&l3[set], page);
}

/* Returns when the line can be used. */
static inline uint64_t transfer(struct data_caches *caches, uint64_t address, enum level level,
                                bool has_walk, uint64_t now, uint64_t start)
{
    const struct line *neighbour = recently_missed(caches, (uint32_t)(address / LINE_SIZE - 1));
    uint64_t latency = levels[level].latency + (has_walk ? TICKS_TLB_LATENCY : 0);
    uint64_t gap = levels[level].gap;

    if (!neighbour)
        neighbour = recently_missed(caches, (uint32_t)(address / LINE_SIZE + 1));
    if (level != LEVEL_CONTESTED &&
        (neighbour || ((level != LEVEL_L2 || has_walk) && continues_stride(caches, address)))) {
        start = neighbour ? neighbour->arrival : start;
        latency = 0;
        gap = levels[level].stream_gap;
    }
    caches->next_transfer = MAX(caches->next_transfer, now) + gap + (has_walk ? TICKS_TLB_GAP : 0);
    return MAX(start + latency, caches->next_transfer);
}

/* Counts a miss, and returns the level that has the line. `nearest` says if another thread has. */
static ALWAYS_INLINE enum level count_miss(struct data_caches *caches, uint64_t address,
                                           enum access access, enum level nearest, bool has_walk,
                                           struct costs *costs)
{
    enum level level = find_level(caches, address);

    if (UNLIKELY(nearest != LEVEL_L2)) {
        level = level == LEVEL_MEMORY ? level : nearest;
        costs->sharing_misses++;
    }
    if (level != LEVEL_L2) {
        costs->l2_store_misses += access == ACCESS_STORE;
        costs->l2_load_misses += access == ACCESS_LOAD || access == ACCESS_UPDATE;
    }
    caches->least_ticks += levels[level].gap + (has_walk ? TICKS_TLB_GAP : 0);
    return level;
}

static inline void note_miss(struct data_caches *caches, struct line *line, uint64_t address)
{
    uint32_t serial = caches->miss_count++;

    line->serial = serial;
    caches->miss_marks[address / LINE_SIZE % MISS_MARKS] = (uint16_t)serial;
    caches->missed[serial % RECENT_MISSES] = address;
    caches->missed[serial % RECENT_MISSES + RECENT_MISSES] = address;
}

/* What other threads mean for an access. With an odd size, GCC returns it through memory. */
struct line_sharing {
    uint16_t nearest; /* the level from which the line can come */
    bool is_contested, is_shared;
};

static SELDOM struct line_sharing take_line(struct data_caches *caches, uint64_t address,
                                            enum access access, unsigned holders, uint64_t now)
{
    bool is_write = access_writes(access);
    uint64_t number = address / LINE_SIZE;
    bool takes_over = is_write && holders & ~caches->sharer_bit;
    bool is_stale = sharing_access(sharers, caches->sharer_bit, number, is_write);
    enum contest_state contest = NOT_CONTESTED;

    if (is_stale || takes_over || contention_may_apply(&caches->contention, number))
        contest = contention_access(&caches->contention, address, access,
                                    (struct line_change){is_stale, takes_over}, now);
    return (struct line_sharing){contest == LOST ? LEVEL_CONTESTED
                                 : is_stale      ? LEVEL_OTHER_THREAD
                                                 : LEVEL_L2,
                                 contest != NOT_CONTESTED,
                                 sharing_holders(sharers, number) != caches->sharer_bit};
}

static inline struct line_sharing check_sharing(struct data_caches *caches, uint64_t address,
                                                enum access access, uint64_t now)
{
    if (!caches->sharer_bit)
        return (struct line_sharing){LEVEL_L2};

    uint64_t number = address / LINE_SIZE;
    unsigned holders = sharing_holders(sharers, number);

    if (UNLIKELY(!sharing_is_held(holders, caches->sharer_bit, access_writes(access)) ||
                 contention_may_apply(&caches->contention, number)))
        return take_line(caches, address, access, holders, now);
    return (struct line_sharing){LEVEL_L2, .is_shared = holders != caches->sharer_bit};
}

/* A line that a load brings in can mostly be written too, and then need not come here for that. */
static inline void make_usable(struct data_caches *caches, uint64_t address, bool is_writable)
{
    uint32_t to_read = usable_key(address), to_write = usable_key(word_for_address(address, true));

    caches->usable[to_read % USABLE_LINES] = to_read;
    caches->usable[to_write % USABLE_LINES] = to_write & -(uint32_t)is_writable;
}

static ALWAYS_INLINE uint64_t use_line(struct data_caches *caches, uint64_t address,
                                       enum access access, uint64_t now, uint64_t start,
                                       struct costs *costs, bool is_timed)
{
    bool is_write = access_writes(access);
    uint64_t number = address / LINE_SIZE;
    struct line_sharing sharing = check_sharing(caches, address, access, now);
    bool has_walk = misses_tlb(caches, address / PAGE);
    struct near_page *page = near_page_for(caches, address / PAGE);

    if (RARE(page->rights < MAY_PREFETCH + (access != ACCESS_PREFETCH) + is_write))
        page->rights = touch_page(caches, address, is_write, costs);

    struct line *line = find_line(caches, (uint32_t)number);
    bool is_missing = !line || sharing.nearest != LEVEL_L2;

    if (!line)
        line = replace_line(caches, (uint32_t)number);
    if (is_missing) {
        enum level level = count_miss(caches, address, access, sharing.nearest, has_walk, costs);
        uint64_t arrival = is_timed ? transfer(caches, address, level, has_walk, now, start) : 0;

        line->arrival = access == ACCESS_STORE ? 0 : arrival;
        note_miss(caches, line, address);
    }
    /* The first access to a line that is prefetched from afar has to come here, and wait for it. */
    if (!sharing.is_contested &&
        (access != ACCESS_PREFETCH || line->arrival <= now + TICKS_HIDDEN_LATENCY))
        make_usable(caches, address, (page->rights == MAY_WRITE) & !sharing.is_shared);
    if (!is_timed)
        return 0;
    if (access == ACCESS_STORE || access == ACCESS_PREFETCH)
        return is_missing ? caches->next_transfer : 0;
    if (line->arrival <= now)
        return 0;

    uint64_t end = MAX(start + TICKS_LOAD_LATENCY, line->arrival);

    caches->arrivals[arrival_slot(number)] = (struct arrival){number, end};
    return end;
}

uint64_t data_caches_access(struct data_caches *caches, uint64_t address, enum access access,
                            uint64_t now, uint64_t start, struct costs *costs)
{
    return use_line(caches, address, access, now, start, costs, true);
}

void data_caches_touch(struct data_caches *caches, uint64_t address, enum access access,
                       uint64_t now, struct costs *costs)
{
    use_line(caches, address, access, now, now, costs, false);
}

void data_caches_kernel_writes(struct data_caches *caches, uint64_t start, uint64_t end,
                               struct costs *costs)
{
    for (uint64_t page = start & -PAGE; start < end && page < end; page += PAGE)
        write_page(caches, page, costs);
}

static void make_all_unusable(struct data_caches *caches)
{
    for (size_t set = 0; set < L1_SETS; set++)
        for (size_t way = 0; way < WAYS; way++)
            make_unusable(caches, caches->lines[set][way].number);
}

static void notice_change(void *caches, uint64_t number)
{
    make_unusable(caches, number);
}

void data_caches_catch_up(struct data_caches *caches, const struct thread *thread)
{
    uint32_t generation = __atomic_load_n(&page_use_generation, __ATOMIC_RELAXED);
    unsigned sharer_bit = sharing_has_threads ? sharing_bit_of(thread) : 0;

    for (size_t i = 0; caches->page_generation != generation && i < NEAR_PAGES; i++)
        caches->near_pages[i].rights = MAY_PREFETCH;
    if (!sharing_visit_changes(sharers, &caches->sharing_changes, notice_change, caches) ||
        caches->page_generation != generation || caches->sharer_bit != sharer_bit)
        make_all_unusable(caches);
    caches->page_generation = generation;
    caches->sharer_bit = sharer_bit;
}
