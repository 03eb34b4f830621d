/*
 * The program could have written anything to the shared memory, so all of it is copied out and
 * checked.
 */
#include "regions/collect.h"

#include <fcntl.h>
#include <hwcount.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "result/evaluate.h"
#include "sys/tasks.h"

/* A file that grows past the limit on file sizes, as this memory would, raises SIGXFSZ. */
static int size_memory(struct regions *r, struct error *error)
{
    size_t columns = r->head->columns;
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_max < region_shm_size(columns, 1))
        return ERROR(error, EFBIG,
                     "the limit on file sizes is too low for the memory that --regions shares; "
                     "raise it to %zu KiB with 'ulimit -f'",
                     region_shm_size(columns, REGION_MAX_SLOTS) / 1024 + 1);
    r->capacity = region_shm_capacity(columns, limit.rlim_max);

    size_t size = region_shm_size(columns, r->capacity);
    if (limit.rlim_cur < size)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, limit.rlim_max});

    bool is_made = ftruncate(r->fd, (off_t)size) == 0 &&
                   write(r->fd, r->head, sizeof(*r->head)) == sizeof(*r->head) &&
                   fcntl(r->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0;
    int rc = is_made ? 0 : ERROR(error, errno, "cannot make the memory that --regions shares: %m");
    if (limit.rlim_cur < size)
        setrlimit(RLIMIT_FSIZE, &limit);
    return rc;
}

int regions_create(struct regions *r, struct arena *arena, const struct plan *plan,
                   struct error *error)
{
    *r = (struct regions){.head = ARENA_NEW(arena, struct region_shm), .fd = -1};
    if (!r->head)
        return ERROR_NO_MEMORY(error);
    if (!region_shm_describe(r->head, plan))
        return ERROR(error, E2BIG, "too many events for --regions: the limit is %d counters",
                     REGION_MAX_COUNTERS);
    if (plan->turns > 1)
        return ERROR(error, EINVAL,
                     "these events must take turns on this CPU, which regions cannot; count fewer");
    r->fd = memfd_create("hwcount-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (r->fd < 0 || fchmod(r->fd, S_IRUSR | S_IWUSR) < 0)
        return ERROR(error, errno, "cannot make the memory that --regions shares: %m");
    return size_memory(r, error);
}

int regions_open(struct regions *r, struct arena *arena, const struct plan *plan,
                 string_vec *environment, struct error *error)
{
    int rc = regions_create(r, arena, plan, error);

    if (rc < 0)
        return rc;

    const char *path = proc_descriptor_path(arena, r->fd);
    if (!path)
        return ERROR(error, ENOENT, "--regions needs a /proc that shows hwcount; mount one");
    /* Slashes pad it to one length, since simulated counts depend on the environment's size. */
    VEC_ADD(arena, environment,
            arena_printf(arena, REGION_SHM_VARIABLE "=%s%s",
                         &"////////////////////////"[MIN(strlen(path), 24)], path));
    return 0;
}

/* One name, over all threads. */
struct region {
    const char *name;
    VEC(struct region_slot *) slots; /* Only those with a completed call are here. */
    uint64_t calls, open, mismatches;
    const struct slot_link *parent;
};

/* A slot's region, and the slot of the same thread that enclosed all its calls. */
struct slot_link {
    struct region *region;
    const struct slot_link *parent;
    bool has_calls;
};

struct collector {
    struct arena *arena;
    const struct plan *plan;
    struct result *result;
    struct region_shm *shm;
    size_t columns;
    struct map regions;
    struct reason reason; /* Why no region has counts, if so. */
};

static bool is_sound(struct region_slot *slot, size_t columns)
{
    const struct slot_copy *copy = slot_copy(slot, columns, slot->copy);

    slot->thread[sizeof(slot->thread) - 1] = '\0';
    return slot->tid <= INT32_MAX && slot->open <= HWCOUNT_REGION_DEPTH_MAX &&
           !slot->name[REGION_NAME_SIZE - 1] && copy->check == slot_check(slot, copy, columns);
}

static bool lies_within(const struct slot_link *link, const struct region *region)
{
    for (link = link->parent; link; link = link->parent)
        if (link->region == region)
            return true;
    return false;
}

static bool has_sound_ancestors(const struct slot_link *link)
{
    for (int depth = 0; link; link = link->parent)
        if (!link->region || depth++ > HWCOUNT_REGION_DEPTH_MAX)
            return false;
    return true;
}

/*
 * A region's parent is the innermost one that enclosed it on every thread, and has counts itself.
 */
static bool find_parents(struct collector *c, const struct regions *r, struct slot_link *links,
                         size_t count)
{
    uint32_t *parents = arena_array(c->arena, count, sizeof(*parents));
    size_t offset = sizeof(*c->shm) + r->capacity * slot_size(c->columns);
    ssize_t size = (ssize_t)(count * sizeof(*parents));

    if (!parents || pread(r->fd, parents, (size_t)size, (off_t)offset) != size)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (parents[i] > count)
            return false;
        links[i].parent = parents[i] ? &links[parents[i] - 1] : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (!links[i].region)
            continue;
        if (!has_sound_ancestors(&links[i]))
            return false;
        if (links[i].has_calls && !links[i].region->parent)
            links[i].region->parent = links[i].parent;
    }
    for (size_t i = 0; i < count; i++) {
        struct region *region = links[i].region;

        while (region && links[i].has_calls && region->parent &&
               (!region->parent->region->calls || !lies_within(&links[i], region->parent->region)))
            region->parent = region->parent->parent;
    }
    return true;
}

static bool add_slot(struct collector *c, struct region_slot *slot, struct slot_link *link)
{
    struct map_entry *entry =
        map_entry(c->arena, &c->regions, slot->name, strlen(slot->name), sizeof(struct region));
    struct region *region = map_value(entry);
    uint64_t calls = slot_copy(slot, c->columns, slot->copy)->calls;

    if (!region || (calls && !VEC_ADD(c->arena, &region->slots, slot)))
        return false;
    region->name = entry->key;
    region->calls += calls;
    region->open += slot->open;
    region->mismatches += slot->mismatches;
    *link = (struct slot_link){.region = region, .has_calls = calls};
    return true;
}

/* Returns false if the shared memory is damaged. */
static bool read_slots(struct collector *c, const struct regions *r)
{
    size_t size = slot_size(c->columns);

    if (pread(r->fd, c->shm, sizeof(*c->shm), 0) != sizeof(*c->shm) ||
        memcmp(c->shm, r->head, offsetof(struct region_shm, slots)) != 0)
        return false;

    size_t count = MIN(c->shm->slots, r->capacity);
    char *slots = arena_array(c->arena, count, size);
    struct slot_link *links = arena_array(c->arena, count, sizeof(*links));
    if (!slots || !links ||
        pread(r->fd, slots, count * size, sizeof(*c->shm)) != (ssize_t)(count * size))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct region_slot *slot = (struct region_slot *)(slots + i * size);

        /* The thread ended while it was making this slot. */
        if (!slot->tid && !slot->copy)
            continue;
        if (!is_sound(slot, c->columns) || !add_slot(c, slot, &links[i]))
            return false;
    }
    return find_parents(c, r, links, count);
}

static struct reason why_missing(struct collector *c, size_t column)
{
    const char *text = c->shm->reasons[column];

    if (c->plan->counters.items[column]->filter)
        return reason_of("regions cannot apply a filter", "see the total, or leave --filter out");
    if (!c->shm->counters[column].source)
        return reason_of("it cannot be counted for a thread", "see the total");
    if (*text)
        return reason_prefix(
            c->arena, "a thread could not count it beside the total",
            reason_parse(c->arena, arena_copy(c->arena, text, strnlen(text, REGION_REASON_SIZE))));
    return reason_of("a thread could not read it",
                     "keep the program from closing descriptors that are not its own");
}

static bool is_of_leaks(const struct counter *counter)
{
    return source_is_simulator(counter->source) && counter->encoding.config == SIM_LEAKED_BYTES;
}

static void fill_row(struct collector *c, struct reading_table *readings, size_t row,
                     struct region_slot *slot)
{
    const struct slot_copy *copy = slot_copy(slot, c->columns, slot->copy);

    for (size_t i = 0; i < c->columns; i++) {
        struct slot_reading cell = copy->cells[i];

        *reading_table_cell(readings, row, i) = (struct reading){
            cell.count, cell.enabled, cell.running, true, copy->timed_apart >> i & 1};
        if (is_of_leaks(c->plan->counters.items[i]))
            readings->reasons[i] = reason_of(
                "what is never freed is known only when the program ends", "use --inside");
        if (!readings->reasons[i].cause && (c->reason.cause || copy->missing >> i & 1))
            readings->reasons[i] = c->reason.cause ? c->reason : why_missing(c, i);
    }
}

static void add_region(struct collector *c, const struct region *region)
{
    struct counts *all = &c->result->counts;
    struct counts counts;
    struct reading_table readings;
    task_or_cpu_vec targets = {0};

    VEC_FOR (slot, &region->slots)
        VEC_ADD(c->arena, &targets, (struct task_or_cpu){(pid_t)(*slot)->tid, -1, (*slot)->thread});
    if (!reading_table_create(c->arena, c->plan, targets, &readings) || c->arena->failed)
        return;
    for (size_t row = 0; row < targets.count; row++)
        fill_row(c, &readings, row, region->slots.items[row]);
    evaluate_counts(&(struct evaluation){.arena = c->arena,
                                         .plan = c->plan,
                                         .readings = &readings,
                                         .is_region = true,
                                         .per_thread = all->has_threads},
                    &counts);
    for (size_t row = 0; row < counts.rows.count; row++)
        counts.rows.items[row].calls =
            slot_copy(region->slots.items[row], c->columns, region->slots.items[row]->copy)->calls;
    VEC_ADD(c->arena, &all->regions,
            (struct row){.id = -1,
                         .name = region->name,
                         .values = counts.values,
                         .calls = region->calls,
                         .threads = counts.rows.items,
                         .thread_count = counts.rows.count,
                         .parent = region->parent ? region->parent->region->name : NULL});
}

static void warn(struct collector *c, const char *warning)
{
    enum { MAX_WARNINGS = 20 };

    if (c->result->run.warnings.count < MAX_WARNINGS)
        VEC_ADD(c->arena, &c->result->run.warnings, warning);
}

static void warn_of_limits(struct collector *c, const struct regions *r)
{
    struct arena *arena = c->arena;
    uint32_t flags = c->shm->error_flags;
    bool is_cut = r->capacity < REGION_MAX_SLOTS;

    if (flags & REGION_ERROR_NO_ROOM) {
        c->reason =
            reason_of(arena_printf(arena,
                                   "some calls were lost, for lack of memory or past the "
                                   "limit of %zu pairs of a thread and a region",
                                   r->capacity),
                      is_cut ? "raise the limit on file sizes with 'ulimit -f'" : "use fewer");
        warn(c, reason_text(arena, c->reason));
    }
    if (flags & REGION_ERROR_LONG_NAME)
        warn(c, arena_printf(arena, "a region with a name of over %d bytes was left out",
                             HWCOUNT_REGION_NAME_MAX));
    if (flags & REGION_ERROR_TOO_DEEP)
        warn(c, arena_printf(arena, "regions nested over %d deep were left out",
                             HWCOUNT_REGION_DEPTH_MAX));
    if (c->regions.entries.count || flags)
        return;
    warn(c,
         "the command marked no region; call hwcount_region_begin(), and keep " REGION_SHM_VARIABLE
         " in the environment");
}

static void warn_of_misuse(struct collector *c, const struct region *region)
{
    if (region->open)
        warn(c, arena_printf(c->arena,
                             "region '%s' was left unclosed %" PRIu64
                             " time(s); those calls are not counted",
                             region->name, region->open));
    if (region->mismatches)
        warn(c, arena_printf(c->arena,
                             "region '%s' had %" PRIu64
                             " mismatched end(s); end the innermost region first, on the thread "
                             "that began it",
                             region->name, region->mismatches));
}

int regions_collect(struct regions *r, struct arena *arena, const struct plan *plan,
                    struct result *result, struct error *error)
{
    struct collector c = {arena, plan, result, ARENA_NEW(arena, struct region_shm),
                          .columns = r->head->columns};

    result->counts.has_regions = true;
    if (!c.shm || !read_slots(&c, r)) {
        warn(&c,
             "the program overwrote the counts of its regions, so none are reported; look for a "
             "stray pointer");
        return arena->failed ? ERROR_NO_MEMORY(error) : 0;
    }
    warn_of_limits(&c, r);
    VEC_FOR (entry, &c.regions.entries) {
        const struct region *region = (*entry)->value;

        if (region->calls)
            add_region(&c, region);
        warn_of_misuse(&c, region);
    }
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

void regions_close(struct regions *r)
{
    if (r->head && r->fd >= 0)
        close(r->fd);
}
