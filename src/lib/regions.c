/* The markers of named regions. */
#include <fcntl.h>
#include <hwcount.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "count/self_counters.h"
#include "lib/owner.h"
#include "regions/region_shm.h"

#define OUT_OF_LINE __attribute__((noinline))

_Static_assert(HWCOUNT_REGION_NAME_MAX < BOARD_NAME, "a card holds the longest name");

struct frame {
    struct card *card;
    struct snapshot *start;
};

struct marker {
    struct owner owner;
    struct self_counters self;
    struct snapshot *now, *later;
    struct frame frames[HWCOUNT_REGION_DEPTH_MAX];
    size_t depth;
    struct map cards;
    struct machine machine;
    struct arena arena;
};

/* What the threads of a process share. It never changes once `is_idle` has its last value. */
static struct {
    struct board *board;
    size_t columns;
    struct counter *counters[BOARD_COUNTERS];
    struct plan plan;
    struct machine machine;
    struct arena arena;
    pthread_key_t key;
} process;
static bool is_idle;
static THREAD_LOCAL struct marker *own;

static int report(enum board_trouble trouble, int code)
{
    __atomic_fetch_or(&process.board->troubles, trouble, __ATOMIC_RELAXED);
    return -code;
}

static void drop_marker(void *memory)
{
    struct marker *m = memory;

    own = NULL;
    counters_close(&m->self.counters);
    arena_free(&m->arena);
    free(m);
}

static struct board *map_board(const char *path)
{
    struct stat status;
    struct board *board = MAP_FAILED;
    int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;

    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) == 0 && status.st_size >= (off_t)sizeof(*board))
        board = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (board == MAP_FAILED)
        return NULL;
    process.columns = board->columns;
    if (board->magic == BOARD_MAGIC && process.columns <= BOARD_COUNTERS &&
        (size_t)status.st_size >= board_size(process.columns))
        return board;
    munmap(board, (size_t)status.st_size);
    return NULL;
}

static void attach(void)
{
    int saved = errno;

    process.machine.arena = &process.arena;
    process.board = map_board(secure_getenv(BOARD_VARIABLE));
    if (process.board &&
        (!board_plan(process.board, &process.machine, &process.plan, process.counters) ||
         pthread_key_create(&process.key, drop_marker) != 0)) {
        report(TROUBLE_NO_ROOM, 0);
        process.board = NULL;
    }
    __atomic_store_n(&is_idle, !process.board, __ATOMIC_RELAXED);
    errno = saved;
}

static bool open_marker(struct marker *m)
{
    struct error error;

    m->machine.arena = &m->arena;
    if (!owner_claim(&m->owner))
        return false;

    bool is_open = self_counters_open(&m->self, &m->machine, &process.plan, false, &error) == 0;
    if (!is_open)
        counters_close(&m->self.counters);
    if (!m->self.counters.readings.refusals)
        return false;
    owner_lock();
    for (size_t i = 0; i < process.columns; i++) {
        const char *refusal = !is_open ? error.message
                              : process.counters[i]
                                  ? m->self.counters.readings.refusals[process.counters[i]->index]
                                  : NULL;

        if (refusal)
            snprintf(process.board->refusals[i], BOARD_REFUSAL, "%.*s", BOARD_REFUSAL - 1, refusal);
    }
    owner_unlock();
    m->now = self_counters_new_snapshot(&m->self);
    m->later = self_counters_new_snapshot(&m->self);
    for (size_t i = 0; i < ARRAY_SIZE(m->frames); i++)
        m->frames[i].start = self_counters_new_snapshot(&m->self);
    counters_start(&m->self.counters);
    return !m->arena.failed && pthread_setspecific(process.key, m) == 0;
}

/* A forked child begins afresh: its parent's open regions are not its own. */
static OUT_OF_LINE int make_marker(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, attach);
    if (!process.board)
        return 0;
    if (own) {
        pthread_setspecific(process.key, NULL);
        drop_marker(own);
    }
    own = calloc(1, sizeof(*own));
    if (own && !open_marker(own))
        drop_marker(own);
    return own ? 0 : report(TROUBLE_NO_ROOM, ENOMEM);
}

static struct card *new_card(struct marker *m, const char *name, size_t length)
{
    struct card **slot = map_value(map_entry(&m->arena, &m->cards, name, length, sizeof(*slot)));
    uint32_t index = slot && __atomic_load_n(&process.board->cards, __ATOMIC_RELAXED) < BOARD_CARDS
                         ? __atomic_fetch_add(&process.board->cards, 1, __ATOMIC_RELAXED)
                         : BOARD_CARDS;

    if (index >= BOARD_CARDS)
        return NULL;

    struct card *card =
        (struct card *)((char *)(process.board + 1) + index * card_size(process.columns));
    struct card_side *side = card_side(card, process.columns, 0);
    memset(card, 0, card_size(process.columns));
    memcpy(card->name, name, length);
    prctl(PR_GET_NAME, card->thread);
    side->check = card_check(card, side, process.columns);
    __atomic_store_n(&card->tid, (uint32_t)gettid(), __ATOMIC_RELEASE);
    return *slot = card;
}

static int find_card(struct marker *m, const char *name, struct card **card)
{
    size_t length = strnlen(name, HWCOUNT_REGION_NAME_MAX + 1);
    struct card **known = map_find(&m->cards, name, length);

    *card = known ? *known : NULL;
    if (length > HWCOUNT_REGION_NAME_MAX)
        return report(TROUBLE_LONG_NAME, ENAMETOOLONG);
    if (*card)
        return 0;
    /* Making a card takes page faults, which are not the enclosing regions' doing. */
    self_counters_take(&m->self, m->now);
    *card = new_card(m, name, length);
    self_counters_take(&m->self, m->later);
    for (size_t i = 0; i < m->depth; i++)
        self_counters_skip(&m->self, m->frames[i].start, m->now, m->later);
    return *card ? 0 : report(TROUBLE_NO_ROOM, ENOSPC);
}

static OUT_OF_LINE int begin(const char *name)
{
    int rc = own && owner_is_in_process(&own->owner) ? 0 : make_marker();
    struct marker *m = own;
    struct card *card;

    if (!m)
        return rc;
    if (m->depth == HWCOUNT_REGION_DEPTH_MAX)
        return report(TROUBLE_TOO_DEEP, EOVERFLOW);
    rc = find_card(m, name, &card);
    if (rc != 0)
        return rc;
    card->open++;
    m->frames[m->depth].card = card;
    self_counters_take(&m->self, m->frames[m->depth++].start);
    return 0;
}

static void add_call(struct marker *m, struct card *card, const struct snapshot *start)
{
    size_t columns = process.columns;
    struct card_side *side = card_side(card, columns, card->side + 1);

    memcpy(side, card_side(card, columns, card->side), card_side_size(columns));
    side->calls++;
    /* Where a region is entered within itself, the outermost call covers the others. */
    for (size_t i = 0; i < columns && card->open == 1; i++) {
        const struct counter *counter = process.counters[i];
        struct reading reading =
            counter ? self_counters_between(&m->self, start, m->now, counter->index)
                    : (struct reading){0};

        side->cells[i].count += reading.count;
        side->cells[i].enabled += reading.enabled;
        side->cells[i].running += reading.running;
        side->missing |= (uint64_t)!reading.is_present << i;
        side->timed_apart |= (uint64_t)reading.is_timed_apart << i;
    }
    side->check = card_check(card, side, columns);
    __atomic_store_n(&card->side, card->side + 1, __ATOMIC_RELEASE);
    card->open--;
}

static OUT_OF_LINE int finish(struct marker *m, const char *name)
{
    struct frame *top = m->depth ? &m->frames[m->depth - 1] : NULL;
    struct card *card;

    if (top && strncmp(top->card->name, name, BOARD_NAME) == 0) {
        add_call(m, top->card, top->start);
        m->depth--;
        return 0;
    }

    int rc = find_card(m, name, &card);
    if (rc != 0)
        return rc;
    card->mismatches++;
    return -EINVAL;
}

static OUT_OF_LINE int end(const char *name)
{
    int rc = own && owner_is_in_process(&own->owner) ? 0 : make_marker();
    struct marker *m = own;

    if (!m)
        return rc;
    self_counters_take(&m->self, m->now);
    return finish(m, name);
}

int hwcount_region_begin(const char *name)
{
    if (!name)
        return -EINVAL;
    return __atomic_load_n(&is_idle, __ATOMIC_RELAXED) ? 0 : begin(name);
}

int hwcount_region_end(const char *name)
{
    if (!name)
        return -EINVAL;
    return __atomic_load_n(&is_idle, __ATOMIC_RELAXED) ? 0 : end(name);
}
