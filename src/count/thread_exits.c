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

struct exit_record {
    uint32_t type, tid, parent;
    uint64_t time;
    size_t column, row;
    struct reading reading;
    char name[NAME_SIZE + 1];
};

bool thread_exits_are_reported(void)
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

static int keep_ring(struct thread_exits *thread_exits, struct exit_ring *ring, int rc)
{
    if (rc < 0 || VEC_ADD(thread_exits->counters->arena, &thread_exits->rings, *ring))
        return rc;
    ring_close(&ring->ring);
    return -ENOMEM;
}

/*
 * A ring takes one writer at a time, and a thread reports all its counters from the CPU where it
 * ends. The kernel serialises that for each descriptor only, so they cannot share rings.
 */
int thread_exits_open(struct thread_exits *thread_exits, struct open_counters *c,
                      struct error *error)
{
    const struct perf_event_attr names = {.sample_type = PERF_SAMPLE_TIME,
                                          .sample_id_all = 1,
                                          .disabled = 1,
                                          .enable_on_exec = 1,
                                          .inherit = 1,
                                          .comm = 1,
                                          .task = 1};
    const range_vec cpus = c->cpus;
    struct exit_ring added = {0};
    size_t wanted = cpus.count;
    size_t pages = RING_PAGES;

    *thread_exits = (struct thread_exits){.counters = c};
    VEC_FOR (open, &c->groups)
        wanted += open->row == 0 ? open->members.count : 0;
    while (pages > 4 && pages * wanted > PAGES_FOR_EACH_CPU * cpus.count + SPARE_PAGES)
        pages /= 2;

    /*
     * Switching between a task and a child with all the same events, the kernel swaps their counts
     * pair by pair. The command's events are listed in another order than any child's, so counts
     * would land on the wrong event. One event that is not inherited rules that swap out.
     */
    int rc = ring_open(&thread_exits->swap_guard, (struct perf_event_attr){.disabled = 1},
                       c->readings.targets.items[0].pid, -1, 0);
    for (size_t i = 0; i < cpus.count && rc == 0; i++)
        rc = keep_ring(thread_exits, &added,
                       ring_open(&added.ring, names, c->readings.targets.items[0].pid,
                                 (int)cpus.items[i], pages));
    VEC_FOR (open, &c->groups) {
        for (size_t i = 0; i < open->members.count && open->row == 0 && rc == 0; i++) {
            added.column = open->members.items[i].counter->index;
            rc = keep_ring(thread_exits, &added,
                           ring_map(&added.ring, open->members.items[i].fd, pages));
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

static void enter(struct thread_exits *thread_exits, const union record *record, size_t column)
{
    struct exit_record entry = {.type = record->header.type,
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
        thread_exits->lost_records |= entry.type == PERF_RECORD_LOST;
        return;
    }

    struct exit_record *kept = ARENA_NEW(thread_exits->counters->arena, struct exit_record);
    if (kept && VEC_ADD(thread_exits->counters->arena, &thread_exits->entries, kept))
        *kept = entry;
}

void thread_exits_drain(struct thread_exits *thread_exits)
{
    VEC_FOR (each, &thread_exits->rings) {
        union record record = {0};
        size_t taken = 0;

        for (size_t size; (size = ring_take(&each->ring, &record, sizeof(record))); taken += size)
            if (size <= sizeof(record))
                enter(thread_exits, &record, each->column);
        /* The kernel tells of a loss only before its next record, and there may be none. */
        thread_exits->lost_records |= taken + sizeof(record) > each->ring.size;
    }
}

static int by_time(const void *a, const void *b)
{
    uint64_t x = (*(struct exit_record *const *)a)->time;
    uint64_t y = (*(struct exit_record *const *)b)->time;

    return (x > y) - (x < y);
}

/* Replays the entries in order, because thread ids are reused, and gives each its row. */
static bool find_threads(struct thread_exits *thread_exits, task_or_cpu_vec *threads)
{
    struct arena *arena = thread_exits->counters->arena;
    struct task_or_cpu main = thread_exits->counters->readings.targets.items[0];
    uint32_t highest = (uint32_t)main.pid;

    /* A thread that was already reaped has no id left, and reports -1. */
    VEC_FOR (each, &thread_exits->entries) {
        (*each)->tid = (*each)->tid == UINT32_MAX ? 0 : (*each)->tid;
        (*each)->parent = (*each)->parent == UINT32_MAX ? 0 : (*each)->parent;
        highest = MAX(highest, MAX((*each)->tid, (*each)->parent));
    }
    uint32_t *row_after = arena_array(arena, (size_t)highest + 1, sizeof(*row_after));
    if (!row_after || !VEC_ADD(arena, threads, main))
        return false;
    row_after[main.pid] = 1;
    if (thread_exits->entries.count)
        qsort(thread_exits->entries.items, thread_exits->entries.count,
              sizeof(struct exit_record *), by_time);

    VEC_FOR (each, &thread_exits->entries) {
        struct exit_record *entry = *each;

        if (entry->type == PERF_RECORD_FORK || !row_after[entry->tid]) {
            uint32_t parent = entry->type == PERF_RECORD_FORK ? row_after[entry->parent] : 0;
            struct task_or_cpu born = {(pid_t)entry->tid, -1,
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

static bool is_whole(const struct reading_table *readings, size_t row)
{
    for (size_t column = 0; column < readings->columns; column++)
        if (reading_table_cell(readings, 0, column)->is_present &&
            !reading_table_cell(readings, row, column)->is_present)
            return false;
    return true;
}

int thread_exits_divide(struct thread_exits *thread_exits, struct reading_table *readings,
                        struct error *error)
{
    struct open_counters *c = thread_exits->counters;
    const struct reading_table *totals = &c->readings;
    size_t row_size = totals->columns * sizeof(struct reading);
    task_or_cpu_vec targets = {0};

    thread_exits_drain(thread_exits);
    if (!find_threads(thread_exits, &targets))
        return ERROR_NO_MEMORY(error);
    size_t threads = targets.count;
    for (size_t row = 1; row < totals->targets.count; row++)
        VEC_ADD(c->arena, &targets, totals->targets.items[row]);
    if (!reading_table_create(c->arena, c->plan, targets, readings) || c->arena->failed)
        return ERROR_NO_MEMORY(error);
    readings->reasons = totals->reasons;
    memcpy(readings->cells, totals->cells, row_size);
    memcpy(reading_table_cell(readings, threads, 0), reading_table_cell(totals, 1, 0),
           (totals->targets.count - 1) * row_size);

    /* A thread that execs takes over the main thread's id, and with it the first row. */
    VEC_FOR (each, &thread_exits->entries)
        if ((*each)->type == PERF_RECORD_READ && (*each)->row)
            reading_add_cpu(reading_table_cell(readings, (*each)->row, (*each)->column),
                            (*each)->reading);
    bool is_main_alone = !thread_exits->lost_records;
    for (size_t row = 1; row < threads; row++) {
        is_main_alone &= is_whole(readings, row);
        for (size_t column = 0; column < readings->columns; column++)
            reading_subtract(reading_table_cell(readings, 0, column),
                             *reading_table_cell(readings, row, column));
    }
    if (!is_main_alone)
        readings->targets.items[0] =
            (struct task_or_cpu){0, -1, "(main thread, and others not told apart)"};
    return 0;
}

void thread_exits_close(struct thread_exits *thread_exits)
{
    ring_close(&thread_exits->swap_guard);
    while (thread_exits->rings.count)
        ring_close(&thread_exits->rings.items[--thread_exits->rings.count].ring);
}
