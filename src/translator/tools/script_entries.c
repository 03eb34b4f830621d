#include "translator/tools/script_entries.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/thread/thread.h"

#define IS_KNOWN (UINT64_C(1) << 32)
#define IS_CURRENT (UINT64_C(1) << 33)

/*
 * From an address to those two bits and the range's name. A function that another has replaced
 * stays known, as its calls are added up later.
 */
static struct table entries;

/* A pointer to a function, which the runtime changes whenever it has compiled that anew. */
struct slot {
    struct slot *next;
    struct sim_range range;
    uint64_t value;
};

static struct slot *slots;

static void add_slot(const struct sim_range *range)
{
    struct slot *slot = memory_keep(sizeof(*slot));

    *slot = (struct slot){slots, *range, range->entry};
    slots = slot;
}

/* The JVM turns the old entry into a jump that leads to the new, and that is no second call. */
static void follow_slot(struct slot *slot)
{
    uint64_t value;

    if (!user_read(&value, slot->range.start, sizeof(value)) || !value || value == slot->value)
        return;
    if (slot->value != slot->range.entry)
        *table_at(&entries, slot->value) &= ~IS_CURRENT;
    if (value != slot->range.entry)
        *table_at(&entries, value) = IS_KNOWN | IS_CURRENT | slot->range.name;
    slot->value = value;
}

static void add_line(const struct sim_range *line)
{
    if (line->kind == SIM_RANGE_SLOT)
        add_slot(line);
    for (uint64_t at = line->start; entries.count && at < line->end; at++)
        if (table_get(&entries, at) & IS_CURRENT)
            *table_at(&entries, at) &= ~IS_CURRENT;
    if (line->kind == SIM_RANGE_INSIDE && table_reserve(&entries, 1))
        *table_at(&entries, line->start) = IS_KNOWN | IS_CURRENT | line->name;
}

void script_entries_update(void (*ask)(struct file *map, uint64_t from))
{
    static struct stat known;
    char path[sizeof("/tmp/perf-2147483647.map")];
    struct file map = {.path = path};
    uint64_t pid = (uint64_t)arch_current_thread()->process->pid;
    struct stat status;

    put_text(put_number(put_text(path, "/tmp/perf-"), pid), ".map");
    if (SYSCALL(newfstatat, AT_FDCWD, path, &status, 0) != 0)
        return;
    /* The child of a fork writes a map of its own. */
    if (status.st_ino != known.st_ino || status.st_size < known.st_size)
        known.st_size = 0;
    if (status.st_size > known.st_size)
        ask(&map, (uint64_t)known.st_size);
    known = status;
    for (size_t i = 0; i < map.range_count; i++)
        add_line(&map.ranges[i]);
    for (struct slot *slot = slots; slot; slot = slot->next)
        follow_slot(slot);
}

const struct sim_range *script_entry_at(uint64_t pc)
{
    static struct sim_range range;
    uint64_t value = table_get(&entries, pc);

    range = (struct sim_range){.start = pc,
                               .end = pc + 1,
                               .entry = value & IS_CURRENT ? pc : UINT64_MAX,
                               .kind = SIM_RANGE_INSIDE,
                               .name = (uint32_t)value};
    return value ? &range : NULL;
}
