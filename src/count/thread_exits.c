#include "count/thread_exits.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "count/descriptors.h"

/* Any user may lock 128 pages for each CPU, and by default 2,048 more. */
enum { RING_PAGES = 64, PAGES_FOR_EACH_CPU = 100, SPARE_PAGES = 1024, NAME_SIZE = 16 };

struct ledger_entry {
    uint32_t type, tid, parent;
    uint64_t time;
    size_t column, row;
    struct reading reading;
    char name[NAME_SIZE + 1];
};

bool ledger_is_kept(void)
{
    const struct perf_event_attr wanted = {.inherit = 1, .inherit_stat = 1};
    struct perf_event_header record = {0};
    struct ring ring;

    /* Where this fails, so will the counters, and they can say why. */
    if (ring_open(&ring, wanted, 0, sched_getcpu(), 1) < 0)
        return true;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
    ring_take(&ring, &record, sizeof(record));
    ring_close(&ring);
    return record.type == PERF_RECORD_READ;
}

static int keep_ring(struct ledger *ledger, struct ledger_ring *ring, int rc)
{
    if (rc < 0 || VEC_ADD(ledger->counting->arena, &ledger->rings, *ring))
        return rc;
    ring_close(&ring->ring);
    return -ENOMEM;
}

/*
 * A ring takes one writer at a time, and a thread reports all its counters from the CPU where it
 * ends. The kernel serialises that for each descriptor only, so they cannot share rings.
 */
int ledger_open(struct ledger *ledger, struct counting *c, struct error *error)
{
    const struct perf_event_attr names = {.sample_type = PERF_SAMPLE_TIME,
                                          .sample_id_all = 1,
                                          .disabled = 1,
                                          .enable_on_exec = 1,
                                          .inherit = 1,
                                          .comm = 1,
                                          .task = 1};
    const range_vec cpus = c->cpus;
    struct ledger_ring added = {0};
    size_t wanted = cpus.count;
    size_t pages = RING_PAGES;

    *ledger = (struct ledger){.counting = c};
    VEC_FOR (open, &c->groups)
        wanted += open->row == 0 ? open->members.count : 0;
    while (pages > 4 && pages * wanted > PAGES_FOR_EACH_CPU * cpus.count + SPARE_PAGES)
        pages /= 2;

    /*
     * Switching between a task and a child with all the same events, the kernel swaps their counts
     * pair by pair. The command's events are listed in another order than any child's, so counts
     * would land on the wrong event. One event that is not inherited rules that swap out.
     */
    int rc = ring_open(&ledger->spoiler, (struct perf_event_attr){.disabled = 1},
                       c->sheet.sites.items[0].pid, -1, 0);
    for (size_t i = 0; i < cpus.count && rc == 0; i++)
        rc = keep_ring(
            ledger, &added,
            ring_open(&added.ring, names, c->sheet.sites.items[0].pid, (int)cpus.items[i], pages));
    VEC_FOR (open, &c->groups) {
        for (size_t i = 0; i < open->members.count && open->row == 0 && rc == 0; i++) {
            added.column = open->members.items[i].counter->index;
            rc = keep_ring(ledger, &added, ring_map(&added.ring, open->members.items[i].fd, pages));
        }
    }
    if (rc == -EMFILE)
        return descriptors_exhausted(cpus.count, error);
    if (rc == 0)
        return 0;

    error_describe(error, (struct word){0}, "cannot set up the buffers that --per-thread needs: %s",
                   strerror(-rc));
    if (rc == -EPERM)
        error_hint(error, "they take locked memory: raise 'ulimit -l', or count fewer events");
    return rc;
}

/* Every record ends with its time. */
union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint32_t pid, parent_pid, tid, parent_tid;
    } fork;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        char name[NAME_SIZE];
    } comm;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t count, enabled, running;
    } read;
    uint64_t words[8];
};

static void enter(struct ledger *ledger, const union record *record, size_t column)
{
    struct ledger_entry entry = {.type = record->header.type,
                                 .time = record->words[record->header.size / 8 - 1],
                                 .column = column};

    if (entry.type == PERF_RECORD_FORK) {
        entry.tid = record->fork.tid;
        entry.parent = record->fork.parent_tid;
    } else if (entry.type == PERF_RECORD_COMM) {
        entry.tid = record->comm.tid;
        memcpy(entry.name, record->comm.name, NAME_SIZE);
    } else if (entry.type == PERF_RECORD_READ) {
        entry.tid = record->read.tid;
        entry.reading = (struct reading){record->read.count, record->read.enabled,
                                         record->read.running, true, false};
    } else {
        ledger->lost_records |= entry.type == PERF_RECORD_LOST;
        return;
    }

    struct ledger_entry *kept = ARENA_NEW(ledger->counting->arena, struct ledger_entry);
    if (kept && VEC_ADD(ledger->counting->arena, &ledger->entries, kept))
        *kept = entry;
}

void ledger_drain(struct ledger *ledger)
{
    VEC_FOR (each, &ledger->rings) {
        union record record = {0};
        size_t taken = 0;

        for (size_t size; (size = ring_take(&each->ring, &record, sizeof(record))); taken += size)
            if (size <= sizeof(record))
                enter(ledger, &record, each->column);
        /* The kernel tells of a loss only before its next record, and there may be none. */
        ledger->lost_records |= taken + sizeof(record) > each->ring.size;
    }
}

static int by_time(const void *a, const void *b)
{
    uint64_t x = (*(struct ledger_entry *const *)a)->time;
    uint64_t y = (*(struct ledger_entry *const *)b)->time;

    return (x > y) - (x < y);
}

/* Replays the entries in order, because thread ids are reused, and gives each its row. */
static bool find_threads(struct ledger *ledger, site_vec *threads)
{
    struct arena *arena = ledger->counting->arena;
    struct site main = ledger->counting->sheet.sites.items[0];
    uint32_t highest = (uint32_t)main.pid;

    /* A thread that was already reaped has no id left, and reports -1. */
    VEC_FOR (each, &ledger->entries) {
        (*each)->tid = (*each)->tid == UINT32_MAX ? 0 : (*each)->tid;
        (*each)->parent = (*each)->parent == UINT32_MAX ? 0 : (*each)->parent;
        highest = MAX(highest, MAX((*each)->tid, (*each)->parent));
    }
    uint32_t *row_after = arena_array(arena, (size_t)highest + 1, sizeof(*row_after));
    if (!row_after || !VEC_ADD(arena, threads, main))
        return false;
    row_after[main.pid] = 1;
    if (ledger->entries.count)
        qsort(ledger->entries.items, ledger->entries.count, sizeof(struct ledger_entry *), by_time);

    VEC_FOR (each, &ledger->entries) {
        struct ledger_entry *entry = *each;

        if (entry->type == PERF_RECORD_FORK || !row_after[entry->tid]) {
            uint32_t parent = entry->type == PERF_RECORD_FORK ? row_after[entry->parent] : 0;
            struct site born = {(pid_t)entry->tid, -1,
                                parent ? threads->items[parent - 1].name : NULL};

            if (!VEC_ADD(arena, threads, born))
                return false;
            row_after[entry->tid] = (uint32_t)threads->count;
        }
        entry->row = row_after[entry->tid] - 1;
        if (entry->type == PERF_RECORD_COMM)
            threads->items[entry->row].name = entry->name;
    }
    return true;
}

static bool is_whole(const struct sheet *sheet, size_t row)
{
    for (size_t column = 0; column < sheet->columns; column++)
        if (sheet_cell(sheet, 0, column)->is_present && !sheet_cell(sheet, row, column)->is_present)
            return false;
    return true;
}

int ledger_divide(struct ledger *ledger, struct sheet *sheet, struct error *error)
{
    struct counting *c = ledger->counting;
    const struct sheet *totals = &c->sheet;
    size_t row_size = totals->columns * sizeof(struct reading);
    site_vec sites = {0};

    ledger_drain(ledger);
    if (!find_threads(ledger, &sites))
        return ERROR_NO_MEMORY(error);
    size_t threads = sites.count;
    for (size_t row = 1; row < totals->sites.count; row++)
        VEC_ADD(c->arena, &sites, totals->sites.items[row]);
    if (!sheet_create(c->arena, c->plan, sites, sheet) || c->arena->failed)
        return ERROR_NO_MEMORY(error);
    sheet->refusals = totals->refusals;
    memcpy(sheet->cells, totals->cells, row_size);
    memcpy(sheet_cell(sheet, threads, 0), sheet_cell(totals, 1, 0),
           (totals->sites.count - 1) * row_size);

    /* A thread that execs takes over the main thread's id, and with it the first row. */
    VEC_FOR (each, &ledger->entries)
        if ((*each)->type == PERF_RECORD_READ && (*each)->row)
            reading_merge(sheet_cell(sheet, (*each)->row, (*each)->column), (*each)->reading);
    bool is_main_alone = !ledger->lost_records;
    for (size_t row = 1; row < threads; row++) {
        is_main_alone &= is_whole(sheet, row);
        for (size_t column = 0; column < sheet->columns; column++)
            reading_subtract(sheet_cell(sheet, 0, column), *sheet_cell(sheet, row, column));
    }
    if (!is_main_alone)
        sheet->sites.items[0] = (struct site){0, -1, "(main thread, and others not told apart)"};
    return 0;
}

void ledger_close(struct ledger *ledger)
{
    ring_close(&ledger->spoiler);
    while (ledger->rings.count)
        ring_close(&ledger->rings.items[--ledger->rings.count].ring);
}
