#include "inspect/self_test.h"

#include <sched.h>

#include "count/open_counters.h"
#include "count/ring.h"
#include "inspect/known_programs.h"
#include "plan/build.h"
#include "plan/probe.h"
#include "result/evaluate.h"
#include "sys/clock.h"
#include "sys/user_read.h"

/* Another program can spoil a count of cycles or misses, so one good try of these is enough. */
enum { TRIES = 3 };

enum { SCALING_PERCENT = 15, SAMPLING_PERCENT = 5, SAMPLE_PERIOD = 500000, SAMPLED_RUNS = 10 };

/* Linux rotates events at least every 10 ms, and each must have had a few turns. */
#define MULTIPLEXED_TIME (400 * MILLISECOND)

#define NO_MEMORY reason_of("there is too little memory for its program", NULL)

struct trial {
    struct machine *machine;
    struct arena *arena;
    const struct pmu *core; /* The kind of core of a hybrid CPU that the thread is on, or NULL. */
    const struct db_answer *answer;
    const struct known_program *program;
    struct plan plan;
    struct self_test_row row;
};

static void judge(struct trial *t, uint64_t value, uint64_t expected, unsigned low, unsigned high)
{
    struct self_test_row *row = &t->row;

    row->value = value;
    row->expected = expected;
    row->low = expected * low / 100;
    row->high = (expected * high + 99) / 100;
    row->verdict = value >= row->low && value <= row->high ? SELF_TEST_RIGHT : SELF_TEST_WRONG;
}

static uint64_t expected_in(const struct trial *t, uint64_t rounds)
{
    return rounds * t->answer->count / t->answer->per;
}

static bool plan_list(struct trial *t, const char *list)
{
    struct error error;

    if (plan_events(t->machine, list, &(struct plan_options){0}, &t->plan, &error) < 0)
        t->row.reason = reason_of(arena_keep(t->arena, error.message), NULL);
    else
        t->row.reason = t->plan.outputs.items[0].expression.reason;
    /* The self-test is not about the simulator, which a remedy may offer. */
    t->row.reason.remedy = NULL;
    return !t->row.reason.cause;
}

/* Counts the plan as a run would, while the program runs once or for `time`. Returns the rounds. */
static uint64_t count_program(struct trial *t, const struct known_program *program, int64_t time,
                              struct counts *counts)
{
    struct open_counters open = {.machine = t->machine, .arena = t->arena, .plan = &t->plan};
    char *memory = known_program_prepare(program);
    task_or_cpu_vec self = {0};
    uint64_t rounds = 0;
    struct error error;

    VEC_ADD(t->arena, &self, (struct task_or_cpu){.pid = 0, .cpu = -1});
    if (!memory) {
        t->row.reason = NO_MEMORY;
        return 0;
    }
    if (counters_open(&open, self, &error) < 0) {
        t->row.reason = reason_of(arena_keep(t->arena, error.message), NULL);
    } else {
        int64_t end = clock_of_thread() + time;

        counters_start(&open);
        do
            rounds += program->run(memory);
        while (time && clock_of_thread() < end);
        counters_read(&open);
        reading_table_apply_clocks(&open.readings, &t->plan);
        evaluate_counts(
            &(struct evaluation){t->arena, &t->plan, &open.readings, .machine = t->machine},
            counts);
    }
    counters_close(&open);
    known_program_release(program, memory);
    VEC_FOR (value, &counts->values)
        if (value->reason.cause)
            t->row.reason = value->reason;
    return t->row.reason.cause || !counts->values.count ? 0 : rounds;
}

static uint64_t count_of(const struct value *value)
{
    double number = number_to_double(value->number);

    return number > 0 ? (uint64_t)number : 0;
}

/* Returns false unless the event was counted all the time. */
static bool count_once(struct trial *t, const struct known_program *program, uint64_t *rounds,
                       uint64_t *count)
{
    struct counts counts = {0};

    *rounds = count_program(t, program, 0, &counts);
    if (!*rounds)
        return false;
    *count = count_of(counts.values.items);
    if (counts.values.items->status == STATUS_SCALED)
        t->row.reason = reason_of("other events took its counter for a part of the time",
                                  "stop other profilers");
    return !t->row.reason.cause;
}

static void try_counting(struct trial *t)
{
    const char *control = t->program->control;
    uint64_t rounds, count, without_misses = 0;

    if ((!control || count_once(t, known_program_named(control), &rounds, &without_misses)) &&
        count_once(t, t->program, &rounds, &count))
        judge(t, count > without_misses ? count - without_misses : 0, expected_in(t, rounds),
              t->answer->low, t->answer->high);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* The value is the worst of the estimates. */
static void try_multiplexing(struct trial *t)
{
    struct counts counts = {0};
    uint64_t expected = expected_in(t, count_program(t, t->program, MULTIPLEXED_TIME, &counts));
    uint64_t worst = expected;
    bool was_scaled = false;

    if (!expected)
        return;
    VEC_FOR (value, &counts.values) {
        was_scaled |= value->status == STATUS_SCALED;
        if (distance(count_of(value), expected) > distance(worst, expected))
            worst = count_of(value);
    }
    if (was_scaled)
        judge(t, worst, expected, 100 - SCALING_PERCENT, 100 + SCALING_PERCENT);
    else
        t->row.reason = reason_of("the events never had to take turns", NULL);
}

static struct counter *counter_here(const struct trial *t)
{
    const counter_vec *parts = &t->plan.outputs.items[0].expression.operands.items[0]->parts;

    VEC_FOR (part, parts)
        if ((*part)->pmu == t->core)
            return *part;
    return parts->items[0];
}

/* Opens an event on this thread that counts at once, with a ring of that many pages. */
static bool open_with_ring(struct perf_event_attr attr, size_t pages, struct ring *ring)
{
    int fd = kernel_perf_open(&attr, 0, -1, -1, 0);

    if (fd < 0)
        return false;

    bool is_mapped = ring_map(ring, fd, pages) == 0;
    if (is_mapped)
        ring->owns_fd = true;
    else
        kernel_perf_close(fd);
    return is_mapped;
}

/* There should be a sample for each period of what the same event has counted. */
static void try_sampling(struct trial *t)
{
    struct perf_event_attr attr = counter_attr(counter_here(t), false);
    uint64_t count_enabled_running[3] = {0}, samples = 0;
    struct perf_event_header record;
    bool was_throttled = false;
    struct ring ring;

    attr.sample_period = SAMPLE_PERIOD;
    if (!open_with_ring(attr, 4, &ring)) {
        t->row.reason = reason_of("this PMU cannot interrupt, or no buffer could be mapped", NULL);
        return;
    }
    for (int i = 0; i < SAMPLED_RUNS; i++)
        t->program->run(NULL);
    kernel_perf_disable(ring.fd);
    kernel_perf_read(ring.fd, count_enabled_running, sizeof(count_enabled_running));
    while (ring_take(&ring, &record, sizeof(record))) {
        samples += record.type == PERF_RECORD_SAMPLE;
        was_throttled |= record.type == PERF_RECORD_THROTTLE;
    }
    ring_close(&ring);
    if (was_throttled)
        t->row.reason = reason_of("the kernel throttled the samples",
                                  "as root, raise kernel.perf_event_max_sample_rate");
    else if (count_enabled_running[0] < SAMPLE_PERIOD)
        t->row.reason = reason_of("too few cycles were counted for a sample", NULL);
    else
        judge(t, samples, count_enabled_running[0] / SAMPLE_PERIOD, 100 - SAMPLING_PERCENT,
              100 + SAMPLING_PERCENT);
}

static void try_user_reads(struct trial *t)
{
    struct perf_event_attr attr = counter_attr(counter_here(t), false);
    uint64_t before, after;
    struct ring ring;

    t->row.reason = reason_of("a program cannot read its counters without a system call here",
                              "see the finding user-reads");
    user_read_request(&attr);
    if (!open_with_ring(attr, 0, &ring))
        return;
    if (user_read(ring.page, &before)) {
        uint64_t rounds = t->program->run(NULL);

        if (user_read(ring.page, &after)) {
            t->row.reason = NO_REASON;
            judge(t, after - before, expected_in(t, rounds), t->answer->low, t->answer->high);
        }
    }
    ring_close(&ring);
}

/* Finds the event's program, and plans it for user mode. Returns whether it can be tried. */
static bool set_up(struct trial *t, const struct db_event *event, const char *name)
{
    t->answer = NULL;
    DB_FOR (answer, db_answers, db_all_answers)
        if (&db_events[answer->event] == event)
            t->answer = answer;
    t->program = t->answer ? known_program_named(db_string(t->answer->program)) : NULL;
    t->row = (struct self_test_row){.event = name,
                                    .pmu = t->core ? t->core->name : NULL,
                                    .program = t->program ? t->program->name : NULL};
    if (!plan_list(t, arena_join(t->arena, db_string(event->name), ":", "u")))
        return false;
    t->row.via = t->plan.outputs.items[0].expression.via;
    t->row.notes = t->plan.outputs.items[0].expression.notes;
    if (!t->program)
        t->row.reason =
            reason_of("it can be counted, but no program has a known count of it", NULL);
    return t->program;
}

static void try_until_right(struct trial *t, void (*try_once)(struct trial *))
{
    for (int i = 0; i < TRIES && t->row.verdict != SELF_TEST_RIGHT && !t->row.reason.cause; i++)
        try_once(t);
    if (t->row.reason.cause)
        t->row.verdict = SELF_TEST_NOT_COUNTED;
}

/* Braces keep equal events from sharing one counter. */
static bool plan_too_many(struct trial *t)
{
    const char *list = "{instructions:u}";

    for (size_t i = 2 * probe_capacity(counter_here(t)); i > 1; i--)
        list = arena_join(t->arena, list, ",", "{instructions:u}");
    return plan_list(t, list);
}

static void test_core(struct trial *t, self_test_vec *rows)
{
    DB_FOR (event, db_events, db_all_events) {
        if (!name_in_list(db_string(db_families[event->family].name), "generic,preset") &&
            event != db_find("page-faults"))
            continue;
        if (set_up(t, event, db_string(event->name)))
            try_until_right(t, try_counting);
        VEC_ADD(t->arena, rows, t->row);
    }
    if (set_up(t, db_find("instructions"), "multiplexing") && plan_too_many(t))
        try_until_right(t, try_multiplexing);
    VEC_ADD(t->arena, rows, t->row);
    if (set_up(t, db_find("cycles"), "sampling"))
        try_until_right(t, try_sampling);
    VEC_ADD(t->arena, rows, t->row);
    if (set_up(t, db_find("instructions"), "user-reads"))
        try_until_right(t, try_user_reads);
    VEC_ADD(t->arena, rows, t->row);
}

static bool move_to(const struct pmu *core, const cpu_set_t *allowed)
{
    cpu_set_t there;

    CPU_ZERO(&there);
    VEC_FOR (cpu, &core->cpus)
        if (CPU_ISSET(*cpu, allowed))
            CPU_SET(*cpu, &there);
    return sched_setaffinity(0, sizeof(there), &there) == 0;
}

self_test_vec self_test_run(struct machine *machine)
{
    struct trial t = {machine, machine->arena};
    self_test_vec rows = {0};
    cpu_set_t allowed;

    if (!pmu_is_hybrid(machine) || sched_getaffinity(0, sizeof(allowed), &allowed) < 0) {
        test_core(&t, &rows);
        return rows;
    }
    VEC_FOR (core, pmu_cores(machine)) {
        t.core = *core;
        if (move_to(*core, &allowed))
            test_core(&t, &rows);
        else
            VEC_ADD(machine->arena, &rows,
                    (struct self_test_row){
                        "all events", (*core)->name,
                        .reason = reason_of("hwcount may not run on that kind of core", NULL)});
    }
    sched_setaffinity(0, sizeof(allowed), &allowed);
    return rows;
}
