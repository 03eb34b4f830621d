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

_Static_assert(HWCOUNT_REGION_NAME_MAX < REGION_NAME_SIZE, "a card holds the longest name");

struct frame {
    struct region_slot *slot;
    struct snapshot *start;
};

struct marker {
    struct owner owner;
    struct self_counters self;
    struct snapshot *now, *later;
    struct frame frames[HWCOUNT_REGION_DEPTH_MAX];
    size_t depth;
    struct map slots;
    struct machine machine;
    struct arena arena;
};

/* What the threads of a process share. It never changes once `is_idle` has its last value. */
static struct {
    struct region_shm *shm;
    size_t columns;
    struct counter *counters[REGION_MAX_COUNTERS];
    struct plan plan;
    struct machine machine;
    struct arena arena;
    pthread_key_t key;
} process;
static bool is_idle;
static THREAD_LOCAL struct marker *own;

static int report(enum region_error trouble, int code)
{
    __atomic_fetch_or(&process.shm->error_flags, trouble, __ATOMIC_RELAXED);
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

static struct region_shm *map_shm(const char *path)
{
    struct stat status;
    struct region_shm *shm = MAP_FAILED;
    int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;

    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) == 0 && status.st_size >= (off_t)sizeof(*shm))
        shm = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (shm == MAP_FAILED)
        return NULL;
    process.columns = shm->columns;
    if (shm->magic == REGION_SHM_MAGIC && process.columns <= REGION_MAX_COUNTERS &&
        (size_t)status.st_size >= region_shm_size(process.columns))
        return shm;
    munmap(shm, (size_t)status.st_size);
    return NULL;
}

static void attach(void)
{
    int saved = errno;

    process.machine.arena = &process.arena;
    process.shm = map_shm(secure_getenv(REGION_SHM_VARIABLE));
    if (process.shm &&
        (!region_shm_plan(process.shm, &process.machine, &process.plan, process.counters) ||
         pthread_key_create(&process.key, drop_marker) != 0)) {
        report(REGION_ERROR_NO_ROOM, 0);
        process.shm = NULL;
    }
    __atomic_store_n(&is_idle, !process.shm, __ATOMIC_RELAXED);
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
    if (!m->self.counters.readings.reasons)
        return false;
    owner_lock();
    for (size_t i = 0; i < process.columns; i++) {
        const char *refusal = !is_open ? error.message
                              : process.counters[i]
                                  ? reason_text(&m->arena, m->self.counters.readings.reasons[process.counters[i]->index])
                                  : NULL;

        if (refusal)
            snprintf(process.shm->refusals[i], REGION_REASON_SIZE, "%.*s", REGION_REASON_SIZE - 1,
                     refusal);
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
    if (!process.shm)
        return 0;
    if (own) {
        pthread_setspecific(process.key, NULL);
        drop_marker(own);
    }
    own = calloc(1, sizeof(*own));
    if (own && !open_marker(own))
        drop_marker(own);
    return own ? 0 : report(REGION_ERROR_NO_ROOM, ENOMEM);
}

static struct region_slot *new_slot(struct marker *m, const char *name, size_t length)
{
    struct region_slot **known =
        map_value(map_entry(&m->arena, &m->slots, name, length, sizeof(*known)));
    uint32_t index =
        known && __atomic_load_n(&process.shm->slots, __ATOMIC_RELAXED) < REGION_MAX_SLOTS
            ? __atomic_fetch_add(&process.shm->slots, 1, __ATOMIC_RELAXED)
            : REGION_MAX_SLOTS;

    if (index >= REGION_MAX_SLOTS)
        return NULL;

    struct region_slot *slot =
        (struct region_slot *)((char *)(process.shm + 1) + index * slot_size(process.columns));
    struct slot_copy *copy = slot_copy(slot, process.columns, 0);
    memset(slot, 0, slot_size(process.columns));
    memcpy(slot->name, name, length);
    prctl(PR_GET_NAME, slot->thread);
    copy->check = slot_check(slot, copy, process.columns);
    __atomic_store_n(&slot->tid, (uint32_t)current_tid(), __ATOMIC_RELEASE);
    return *known = slot;
}

static int find_card(struct marker *m, const char *name, struct region_slot **slot)
{
    size_t length = strnlen(name, HWCOUNT_REGION_NAME_MAX + 1);
    struct region_slot **known = map_find(&m->slots, name, length);

    *slot = known ? *known : NULL;
    if (length > HWCOUNT_REGION_NAME_MAX)
        return report(REGION_ERROR_LONG_NAME, ENAMETOOLONG);
    if (*slot)
        return 0;
    /* Making a card takes page faults, which are not the enclosing regions' doing. */
    self_counters_take(&m->self, m->now);
    *slot = new_slot(m, name, length);
    self_counters_take(&m->self, m->later);
    for (size_t i = 0; i < m->depth; i++)
        self_counters_skip(&m->self, m->frames[i].start, m->now, m->later);
    return *slot ? 0 : report(REGION_ERROR_NO_ROOM, ENOSPC);
}

static OUT_OF_LINE int begin(const char *name)
{
    int rc = own && owner_is_in_process(&own->owner) ? 0 : make_marker();
    struct marker *m = own;
    struct region_slot *slot;

    if (!m)
        return rc;
    if (m->depth == HWCOUNT_REGION_DEPTH_MAX)
        return report(REGION_ERROR_TOO_DEEP, EOVERFLOW);
    rc = find_card(m, name, &slot);
    if (rc != 0)
        return rc;
    slot->open++;
    m->frames[m->depth].slot = slot;
    self_counters_take(&m->self, m->frames[m->depth++].start);
    return 0;
}

static void add_call(struct marker *m, struct region_slot *slot, const struct snapshot *start)
{
    size_t columns = process.columns;
    struct slot_copy *copy = slot_copy(slot, columns, slot->copy + 1);

    memcpy(copy, slot_copy(slot, columns, slot->copy), slot_copy_size(columns));
    copy->calls++;
    /* Where a region is entered within itself, the outermost call covers the others. */
    for (size_t i = 0; i < columns && slot->open == 1; i++) {
        const struct counter *counter = process.counters[i];
        struct reading reading =
            counter ? self_counters_between(&m->self, start, m->now, counter->index)
                    : (struct reading){0};

        copy->cells[i].count += reading.count;
        copy->cells[i].enabled += reading.enabled;
        copy->cells[i].running += reading.running;
        copy->missing |= (uint64_t)!reading.is_present << i;
        copy->timed_apart |= (uint64_t)reading.is_timed_apart << i;
    }
    copy->check = slot_check(slot, copy, columns);
    __atomic_store_n(&slot->copy, slot->copy + 1, __ATOMIC_RELEASE);
    slot->open--;
}

static OUT_OF_LINE int finish(struct marker *m, const char *name)
{
    struct frame *top = m->depth ? &m->frames[m->depth - 1] : NULL;
    struct region_slot *slot;

    if (top && strncmp(top->slot->name, name, REGION_NAME_SIZE) == 0) {
        add_call(m, top->slot, top->start);
        m->depth--;
        return 0;
    }

    int rc = find_card(m, name, &slot);
    if (rc != 0)
        return rc;
    slot->mismatches++;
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
