/*
 * The markers of named regions. Each thread counts on its own, into the memory that it shares with
 * hwcount.
 */
#include "lib/regions.h"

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
#include "lib/descriptor_guard.h"
#include "lib/own_work.h"
#include "regions/region_shm.h"

#define NOINLINE __attribute__((noinline))

_Static_assert(HWCOUNT_REGION_NAME_MAX < REGION_NAME_SIZE, "a slot holds the longest name");

/* A region that this thread has entered. */
struct thread_region {
    struct region_slot *slot;
    uint32_t index;
    bool was_entered;
    struct thread_region *parent; /* The innermost region that has enclosed all its calls. */
};

struct open_call {
    struct thread_region *region;
    struct snapshot *start;
};

struct thread_state {
    struct owner owner;
    struct self_counters self;
    struct descriptor_guard guard;
    struct snapshot *now, *later;
    struct open_call stack[HWCOUNT_REGION_DEPTH_MAX];
    size_t depth;
    struct map regions;
    struct machine machine;
    struct arena arena;
};

/* What the threads of a process share. It does not change once `shm` is set. */
static struct {
    struct region_shm *shm;
    size_t columns, capacity;
    struct counter *counters[REGION_MAX_COUNTERS];
    struct plan plan;
    struct machine machine;
    struct arena arena;
    pthread_key_t key;
} process;

/* Nobody collects the regions, so the markers can return at once. */
static bool is_idle;
static THREAD_LOCAL struct thread_state *this_thread;

static int flag_error(struct region_shm *shm, enum region_error flag, int code)
{
    __atomic_fetch_or(&shm->error_flags, flag, __ATOMIC_RELAXED);
    return -code;
}

static void free_thread_state(void *state)
{
    struct thread_state *thread = state;

    this_thread = NULL;
    guard_check_all(&thread->guard);
    counters_close(&thread->self.counters);
    arena_free(&thread->arena);
    free(thread);
}

static struct region_shm *map_shm(int fd)
{
    struct stat status;

    if (fstat(fd, &status) < 0 || status.st_size < (off_t)sizeof(struct region_shm))
        return NULL;

    size_t size = (size_t)status.st_size;
    struct region_shm *shm = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shm == MAP_FAILED)
        return NULL;
    process.columns = shm->columns;
    if (shm->magic != REGION_SHM_MAGIC || process.columns > REGION_MAX_COUNTERS) {
        munmap(shm, size);
        return NULL;
    }
    process.capacity = region_shm_capacity(process.columns, size);
    return shm;
}

static void attach(int fd)
{
    struct region_shm *shm = map_shm(fd);

    if (!shm)
        return;
    process.machine.arena = &process.arena;
    if (region_shm_plan(shm, &process.machine, &process.plan, process.counters) &&
        pthread_key_create(&process.key, free_thread_state) == 0)
        __atomic_store_n(&process.shm, shm, __ATOMIC_RELEASE);
    else
        flag_error(shm, REGION_ERROR_NO_ROOM, 0);
}

static void attach_to_hwcount(void)
{
    int saved = errno;
    const char *path = secure_getenv(REGION_SHM_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;

    if (fd >= 0) {
        attach(fd);
        close(fd);
    }
    __atomic_store_n(&is_idle, !process.shm, __ATOMIC_RELAXED);
    errno = saved;
}

bool regions_are_collected(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, attach_to_hwcount);
    return __atomic_load_n(&process.shm, __ATOMIC_ACQUIRE);
}

bool regions_attach(int fd)
{
    if (regions_are_collected())
        return false;
    attach(fd);
    __atomic_store_n(&is_idle, !process.shm, __ATOMIC_RELAXED);
    return process.shm;
}

/* Returns why none of the counters could be opened, or NULL. */
static const char *open_counters(struct thread_state *thread)
{
    struct error error;

    if (self_counters_open(&thread->self, &thread->machine, &process.plan, (struct self_target){0},
                           &error) < 0)
        return arena_keep(&thread->arena, error.message);
    guard_init(&thread->guard, &thread->self.counters);
    if (!guard_move_aside(&thread->guard))
        return "its counters would take over half of the program's file descriptors; raise the "
               "hard limit with 'ulimit -Hn', or count fewer events";
    return NULL;
}

static void publish_reasons(struct thread_state *thread, const char *failure)
{
    const struct reason *reasons = thread->self.counters.readings.reasons;

    for (size_t i = 0; i < process.columns; i++) {
        const char *text = failure;

        if (!text && process.counters[i])
            text = reason_text(&thread->arena, reasons[process.counters[i]->index]);
        if (text)
            snprintf(process.shm->reasons[i], REGION_REASON_SIZE, "%.*s", REGION_REASON_SIZE - 1,
                     text);
    }
}

static bool init_thread_state(struct thread_state *thread)
{
    thread->machine.arena = &thread->arena;
    if (!owner_claim(&thread->owner))
        return false;

    /* Threads take turns, so that only one at a time has descriptors among the program's. */
    owner_lock();

    const char *failure = open_counters(thread);
    if (failure)
        counters_close(&thread->self.counters);
    if (thread->self.counters.readings.reasons)
        publish_reasons(thread, failure);
    owner_unlock();
    if (!thread->self.counters.readings.reasons)
        return false;
    self_counters_start(&thread->self);
    if (thread->self.is_simulated) {
        thread->self.program_counts = own_work_track();
        if (!thread->self.program_counts)
            return false;
    }
    thread->now = self_counters_new_snapshot(&thread->self);
    thread->later = self_counters_new_snapshot(&thread->self);
    for (size_t i = 0; i < ARRAY_SIZE(thread->stack); i++)
        thread->stack[i].start = self_counters_new_snapshot(&thread->self);
    return !thread->arena.failed && pthread_setspecific(process.key, thread) == 0;
}

static void forget_this_thread(void)
{
    if (!this_thread)
        return;
    pthread_setspecific(process.key, NULL);
    free_thread_state(this_thread);
}

/*
 * Prepares this thread at its first marker, and then runs that marker. A forked child begins
 * afresh, since its parent's open regions are not its own.
 */
static NOINLINE int run_first_marker(own_work_fn *marker, void *name)
{
    if (!regions_are_collected())
        return 0;
    forget_this_thread();
    this_thread = calloc(1, sizeof(*this_thread));
    if (this_thread && !init_thread_state(this_thread))
        free_thread_state(this_thread);
    if (!this_thread)
        return flag_error(process.shm, REGION_ERROR_NO_ROOM, ENOMEM);
    return uncounted(marker, name, NULL, 0);
}

static struct thread_state *prepared_thread(void)
{
    return this_thread && owner_is_in_process(&this_thread->owner) ? this_thread : NULL;
}

bool regions_release_thread(void)
{
    if (prepared_thread() && this_thread->depth)
        return false;
    forget_this_thread();
    return true;
}

static void take_snapshot(struct thread_state *thread, struct snapshot *snapshot)
{
    guard_check_leaders(&thread->guard);
    self_counters_take(&thread->self, snapshot);
}

static struct thread_region *new_region(struct thread_state *thread, const char *name,
                                        size_t length)
{
    if (__atomic_load_n(&process.shm->slots, __ATOMIC_RELAXED) >= process.capacity)
        return NULL;

    struct thread_region *region =
        map_value(map_entry(&thread->arena, &thread->regions, name, length, sizeof(*region)));
    if (!region)
        return NULL;
    region->index = __atomic_fetch_add(&process.shm->slots, 1, __ATOMIC_RELAXED);
    if (region->index >= process.capacity)
        return NULL;

    struct region_slot *slot = region_shm_slot(process.shm, process.columns, region->index);
    struct slot_copy *copy = slot_copy(slot, process.columns, 0);
    memset(slot, 0, slot_size(process.columns));
    memcpy(slot->name, name, length);
    prctl(PR_GET_NAME, slot->thread);
    copy->check = slot_check(slot, copy, process.columns);
    region_shm_parents(process.shm, process.columns, process.capacity)[region->index] = 0;
    __atomic_store_n(&slot->tid, (uint32_t)current_tid(), __ATOMIC_RELEASE);
    region->slot = slot;
    return region;
}

static int find_region(struct thread_state *thread, const char *name, struct thread_region **region)
{
    size_t length = strnlen(name, HWCOUNT_REGION_NAME_MAX + 1);

    if (length > HWCOUNT_REGION_NAME_MAX)
        return flag_error(process.shm, REGION_ERROR_LONG_NAME, ENAMETOOLONG);
    *region = map_find(&thread->regions, name, length);
    if (*region && (*region)->slot)
        return 0;
    /* Making a slot takes page faults, which are not the enclosing regions' doing. */
    take_snapshot(thread, thread->now);
    *region = new_region(thread, name, length);
    take_snapshot(thread, thread->later);
    for (size_t i = 0; i < thread->depth; i++)
        self_counters_skip(&thread->self, thread->stack[i].start, thread->now, thread->later);
    return *region ? 0 : flag_error(process.shm, REGION_ERROR_NO_ROOM, ENOSPC);
}

static void set_parent(struct thread_region *region, struct thread_region *parent)
{
    region->parent = parent;
    region_shm_parents(process.shm, process.columns, process.capacity)[region->index] =
        parent ? parent->index + 1 : 0;
}

/*
 * `enclosing` is the innermost open region. Where a call lies outside the parent, the region moves
 * up.
 */
static void note_entry(struct thread_region *region, struct thread_region *enclosing)
{
    if (!region->was_entered)
        set_parent(region, enclosing);
    region->was_entered = true;
    while (region->parent && !region->parent->slot->open)
        set_parent(region, region->parent->parent);
}

static NOINLINE int begin(void *name, void *unused_values, size_t unused_number)
{
    struct thread_state *thread = prepared_thread();
    struct thread_region *region;

    (void)unused_values, (void)unused_number;
    if (!thread)
        return run_first_marker(begin, name);
    if (thread->depth == HWCOUNT_REGION_DEPTH_MAX)
        return flag_error(process.shm, REGION_ERROR_TOO_DEEP, EOVERFLOW);

    int rc = find_region(thread, name, &region);
    if (rc != 0)
        return rc;
    note_entry(region, thread->depth ? thread->stack[thread->depth - 1].region : NULL);
    region->slot->open++;
    thread->stack[thread->depth].region = region;
    take_snapshot(thread, thread->stack[thread->depth++].start);
    return 0;
}

/* Adds a call to the slot, with what was counted from `start` to thread->now. */
static void add_call(struct thread_state *thread, struct region_slot *slot,
                     const struct snapshot *start)
{
    size_t columns = process.columns;
    struct slot_copy *copy = slot_copy(slot, columns, slot->copy + 1);

    memcpy(copy, slot_copy(slot, columns, slot->copy), slot_copy_size(columns));
    copy->calls++;
    /* Where a region is entered within itself, the outermost call covers the others. */
    for (size_t i = 0; i < columns && slot->open <= 1; i++) {
        const struct counter *counter = process.counters[i];
        struct reading reading = {0};

        if (counter)
            reading = self_counters_between(&thread->self, start, thread->now, counter->index);
        copy->cells[i].count += reading.count;
        copy->cells[i].enabled += reading.enabled;
        copy->cells[i].running += reading.running;
        copy->missing |= (uint64_t)!reading.is_present << i;
        copy->timed_apart |= (uint64_t)reading.is_timed_apart << i;
    }
    copy->check = slot_check(slot, copy, columns);
    __atomic_store_n(&slot->copy, slot->copy + 1, __ATOMIC_RELEASE);
}

static bool is_call_of(const struct open_call *call, const char *name)
{
    return strncmp(call->region->slot->name, name, REGION_NAME_SIZE) == 0;
}

static NOINLINE int end(void *name, void *unused_values, size_t unused_number)
{
    struct thread_state *thread = prepared_thread();
    struct thread_region *region;

    (void)unused_values, (void)unused_number;
    if (!thread)
        return run_first_marker(end, name);
    take_snapshot(thread, thread->now);
    if (thread->depth && is_call_of(&thread->stack[thread->depth - 1], name)) {
        const struct open_call *call = &thread->stack[--thread->depth];

        add_call(thread, call->region->slot, call->start);
        call->region->slot->open--;
        return 0;
    }

    int rc = find_region(thread, name, &region);
    if (rc != 0)
        return rc;
    region->slot->mismatches++;
    return -EINVAL;
}

static int checkpoint(void *name, void *unused_values, size_t unused_number)
{
    struct thread_state *thread = prepared_thread();
    size_t depth = thread ? thread->depth : 0;
    struct thread_region *region;
    char label[2 * REGION_NAME_SIZE];

    (void)unused_values, (void)unused_number;
    while (depth && !is_call_of(&thread->stack[depth - 1], name))
        depth--;
    if (!depth)
        return -EINVAL;

    const struct open_call *call = &thread->stack[depth - 1];
    snprintf(label, sizeof(label), "%s (read)", call->region->slot->name);

    int rc = find_region(thread, label, &region);
    if (rc != 0)
        return rc;
    note_entry(region, call->region);
    take_snapshot(thread, thread->now);
    add_call(thread, region->slot, call->start);
    return 0;
}

int regions_checkpoint(const char *name)
{
    return name ? uncounted(checkpoint, (void *)name, NULL, 0) : -EINVAL;
}

int hwcount_region_begin(const char *name)
{
    if (!name)
        return -EINVAL;
    if (__atomic_load_n(&is_idle, __ATOMIC_RELAXED))
        return 0;
    return uncounted(begin, (void *)name, NULL, 0);
}

int hwcount_region_end(const char *name)
{
    if (!name)
        return -EINVAL;
    if (__atomic_load_n(&is_idle, __ATOMIC_RELAXED))
        return 0;
    return uncounted(end, (void *)name, NULL, 0);
}
