/* The program could have written anything to the board, so all is copied out and checked. */
#include "regions/collect.h"

#include <fcntl.h>
#include <hwcount.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "result/evaluate.h"
#include "sys/tasks.h"

int regions_open(struct regions *r, struct arena *arena, const struct plan *plan,
                 string_vec *environment, struct error *error)
{
    *r = (struct regions){ARENA_NEW(arena, struct region_shm), -1};
    if (!r->head)
        return ERROR_NO_MEMORY(error);
    if (!region_shm_describe(r->head, plan))
        return ERROR(error, E2BIG, "too many events for --regions: the limit is %d counters",
                     REGION_MAX_COUNTERS);
    if (plan->turns > 1)
        return ERROR(error, EINVAL,
                     "these events must take turns on this CPU, which regions cannot; count fewer");
    r->fd = memfd_create("hwcount-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (r->fd < 0 || fchmod(r->fd, S_IRUSR | S_IWUSR) < 0 ||
        ftruncate(r->fd, (off_t)region_shm_size(r->head->columns)) < 0 ||
        write(r->fd, r->head, sizeof(*r->head)) != sizeof(*r->head) ||
        fcntl(r->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) < 0)
        return ERROR(error, errno, "cannot make the memory that --regions shares: %m");

    const char *path = proc_descriptor_path(arena, r->fd);
    if (!path)
        return ERROR(error, ENOENT, "--regions needs a /proc that shows hwcount; mount one");
    /* Slashes pad it to one length, since simulated counts depend on the environment's size. */
    VEC_ADD(arena, environment,
            arena_printf(arena, REGION_SHM_VARIABLE "=%s%s",
                         &"////////////////////////"[MIN(strlen(path), 24)], path));
    return 0;
}

struct region {
    VEC(struct region_slot *) slots;
    uint64_t calls, open, mismatches;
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

/* False if the board is damaged. */
static bool gather(struct collector *c, const struct regions *r)
{
    size_t size = slot_size(c->columns);

    if (pread(r->fd, c->shm, sizeof(*c->shm), 0) != sizeof(*c->shm) ||
        memcmp(c->shm, r->head, offsetof(struct region_shm, slots)) != 0)
        return false;

    size_t count = MIN(c->shm->slots, REGION_MAX_SLOTS);
    char *slots = arena_array(c->arena, count, size);
    if (!slots || pread(r->fd, slots, count * size, sizeof(*c->shm)) != (ssize_t)(count * size))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct region_slot *slot = (struct region_slot *)(slots + i * size);

        /* Its thread ended as it was being made. */
        if (!slot->tid && !slot->copy)
            continue;
        if (!is_sound(slot, c->columns))
            return false;

        struct region *region = map_value(
            map_entry(c->arena, &c->regions, slot->name, strlen(slot->name), sizeof(*region)));
        uint64_t calls = slot_copy(slot, c->columns, slot->copy)->calls;
        if (!region || (calls && !VEC_ADD(c->arena, &region->slots, slot)))
            return false;
        region->calls += calls;
        region->open += slot->open;
        region->mismatches += slot->mismatches;
    }
    return true;
}

static struct reason why_missing(struct collector *c, size_t column)
{
    const char *told = c->shm->refusals[column];

    if (!c->shm->counters[column].source)
        return reason_of("it cannot be counted for a thread", "see the total");
    if (*told)
        return reason_prefix(
            c->arena, "a thread could not count it beside the total",
            reason_parse(c->arena, arena_copy(c->arena, told, strnlen(told, REGION_REASON_SIZE))));
    return reason_of("a thread could not read it",
                     "keep the program from closing descriptors that are not its own");
}

static void fill_row(struct collector *c, struct reading_table *readings, size_t row,
                     struct region_slot *slot)
{
    const struct slot_copy *copy = slot_copy(slot, c->columns, slot->copy);

    for (size_t i = 0; i < c->columns; i++) {
        struct slot_reading cell = copy->cells[i];

        *reading_table_cell(readings, row, i) = (struct reading){
            cell.count, cell.enabled, cell.running, true, copy->timed_apart >> i & 1};
        if (!readings->reasons[i].cause && (c->reason.cause || copy->missing >> i & 1))
            readings->reasons[i] = c->reason.cause ? c->reason : why_missing(c, i);
    }
}

static void add_region(struct collector *c, const char *name, const struct region *region)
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
    VEC_ADD(
        c->arena, &all->regions,
        (struct row){-1, name, counts.values, region->calls, counts.rows.items, counts.rows.count});
}

static void warn(struct collector *c, bool holds, const char *warning)
{
    enum { MAX_WARNINGS = 20 };

    if (holds && c->result->run.warnings.count < MAX_WARNINGS)
        VEC_ADD(c->arena, &c->result->run.warnings, warning);
}

int regions_collect(struct regions *r, struct arena *arena, const struct plan *plan,
                    struct result *result, struct error *error)
{
    struct collector c = {arena, plan, result, ARENA_NEW(arena, struct region_shm),
                          .columns = r->head->columns};

    result->counts.has_regions = true;
    if (!c.shm || !gather(&c, r)) {
        warn(&c, true,
             "the program overwrote the counts of its regions, so none are reported; look for a "
             "stray pointer");
        return arena->failed ? ERROR_NO_MEMORY(error) : 0;
    }
    if (c.shm->error_flags & REGION_ERROR_NO_ROOM)
        c.reason = reason_of(arena_printf(arena,
                                          "some calls were lost, for lack of memory or past the "
                                          "limit of %d pairs of a thread and a region",
                                          REGION_MAX_SLOTS),
                             "use fewer");
    warn(&c, c.reason.cause, reason_text(arena, c.reason));
    warn(&c, c.shm->error_flags & REGION_ERROR_LONG_NAME,
         arena_printf(arena, "a region with a name of over %d bytes was left out",
                      HWCOUNT_REGION_NAME_MAX));
    warn(
        &c, c.shm->error_flags & REGION_ERROR_TOO_DEEP,
        arena_printf(arena, "regions nested over %d deep were left out", HWCOUNT_REGION_DEPTH_MAX));
    warn(&c, !c.regions.entries.count && !c.shm->error_flags,
         "the command marked no region; call hwcount_region_begin(), and keep " REGION_SHM_VARIABLE
         " in the environment");
    VEC_FOR (entry, &c.regions.entries) {
        const struct region *region = (*entry)->value;
        const char *name = (*entry)->key;

        if (region->calls)
            add_region(&c, name, region);
        if (region->open)
            warn(&c, true,
                 arena_printf(arena,
                              "region '%s' was left unclosed %" PRIu64
                              " time(s); those calls are not counted",
                              name, region->open));
        if (region->mismatches)
            warn(&c, true,
                 arena_printf(arena,
                              "region '%s' had %" PRIu64
                              " mismatched end(s); end the innermost region first, on the thread "
                              "that began it",
                              name, region->mismatches));
    }
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

void regions_close(struct regions *r)
{
    if (r->head && r->fd >= 0)
        close(r->fd);
}
