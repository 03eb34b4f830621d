#include "translator/tools/sites.h"

#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/ranges.h"

static struct lock sites_lock;

/* The key is an instruction's module and address. The value is its first count in `cells`. */
static struct table sites;
/*
 * Each site has a row of cells here: its key, and then one count for each of `quantities`. The rows
 * are in the order of the traces, and are written so, since hwcount reads near sites faster.
 */
static struct pool cells;
static size_t cell_count;
static uint64_t quantities;

/* The process whose counts they are. A child of vfork shares this memory with its parent. */
static int owner;

/* How often each name of --inside was entered, by calls_key(). */
static struct table calls;

/* Inlined copies are counted apart from real calls. A table's key cannot be 0. */
static uint64_t calls_key(const struct sim_range *range)
{
    return 2 * ((uint64_t)range->name + 1) + (range->kind == SIM_RANGE_INLINED);
}

static void clear(void)
{
    table_clear(&sites);
    table_clear(&calls);
    cell_count = 0;
}

/* Returns the next row. */
static const int64_t *write_site(const int64_t *cell)
{
    uint64_t key = (uint64_t)*cell++;
    uint16_t module = key >> 48;
    int64_t any = 0;
    size_t count = 0;

    for (uint64_t left = quantities; left; left &= left - 1)
        any |= cell[count++];
    if (any)
        journal_add((struct sim_record){.kind = SIM_SITE,
                                        .pid = (uint32_t)owner,
                                        .id = module_serial(module),
                                        .address = (key << 16 >> 16) - module_at(module)->base,
                                        .quantities = quantities},
                    cell, count * sizeof(*cell), "");
    return cell + count;
}

static void write_rows(void)
{
    for (const int64_t *row = (int64_t *)cells.start; row < (int64_t *)cells.start + cell_count;)
        row = write_site(row);
    table_clear(&sites);
    cell_count = 0;
}

static int64_t *cells_of(const struct step *step)
{
    int pid = arch_current_thread()->process->pid;

    if (owner != pid)
        write_rows();
    owner = pid;

    uint64_t key = (uint64_t)step->module << 48 | step->pc;
    /* The top bits have no say in a key's place, so 16 bytes of code share a line of the table. */
    uint64_t *index = table_at(&sites, key >> 2 | key << 62);

    if (!cells.start) {
        cells = pool_create(0, 4096 * MIB);
        quantities = journal_header()->settings.quantities & (SIM_BIT(SIM_QUANTITIES) - 1);
    }
    if (!*index) {
        while (!pool_reserve(&cells, (cell_count + 1 + SIM_QUANTITIES) * sizeof(int64_t)))
            memory_use_reserve();
        ((uint64_t *)cells.start)[cell_count++] = key;
        *index = cell_count;
        for (uint64_t left = quantities; left; left &= left - 1)
            ((int64_t *)cells.start)[cell_count++] = 0;
    }
    return (int64_t *)cells.start + *index;
}

/* A branch back to a function's first instruction is no call. */
static void add_calls(const struct step *step, const int64_t *counts)
{
    const struct sim_range *range = range_inside(step->module, step->pc);
    uint64_t *count = table_at(&calls, calls_key(range));

    if (step->flags & STEP_ENTERS)
        *count += (uint64_t)counts[SIM_INSTRUCTIONS];
    if (step->flags & STEP_REENTERS)
        *count -= (uint64_t)(counts[SIM_TAKEN] + counts[SIM_JUMPS]);
}

void sites_add(const struct step *step, const int64_t *counts)
{
    bool has_calls = step->flags & (STEP_ENTERS | STEP_REENTERS);

    if (step->flags & STEP_UNCOUNTED || !(has_calls || settings.options & SIM_BY_SITE))
        return;
    lock(&sites_lock);
    if (has_calls)
        add_calls(step, counts);
    if (settings.options & SIM_BY_SITE) {
        int64_t *cell = cells_of(step);

        for (uint64_t left = quantities; left; left &= left - 1)
            *cell++ += counts[__builtin_ctzll(left)];
    }
    unlock(&sites_lock);
}

void sites_add_event(const struct step *step, enum sim_quantity quantity, int64_t amount)
{
    lock(&sites_lock);

    int64_t *cell = cells_of(step);
    for (uint64_t left = quantities; left; left &= left - 1)
        *cell++ += (unsigned)__builtin_ctzll(left) == quantity ? amount : 0;
    unlock(&sites_lock);
}

static void write_sites(void)
{
    lock(&sites_lock);
    write_rows();
    for (struct table_entry *each = calls.entries; each < calls.entries + calls.capacity; each++)
        if (each->key)
            journal_add((struct sim_record){.kind = SIM_CALLS_INSIDE,
                                            .id = (uint32_t)each->key / 2 - 1,
                                            .address = each->value},
                        NULL, 0, each->key % 2 ? "inlined" : "");
    clear();
    unlock(&sites_lock);
}

static void after_fork(struct thread *survivor)
{
    clear();
    /* hwcount looks for the names of generated code in the parent's files too. */
    if (settings.options & (SIM_BY_SITE | SIM_CALL_GRAPH))
        journal_add((struct sim_record){.kind = SIM_FORKED,
                                        .pid = (uint32_t)SYSCALL(getpid, 0),
                                        .id = (uint32_t)survivor->process->pid},
                    NULL, 0, "");
}

const struct tool sites_tool = {
    .lock = &sites_lock,
    .after_fork = after_fork,
    .write_process = write_sites,
};
