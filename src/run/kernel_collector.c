/* Counts a pass with the kernel's counters. */
#include <sys/param.h>

#include "count/thread_exits.h"
#include "run/count_collector.h"
#include "run/deferred_close.h"
#include "run/late_tasks.h"
#include "run/run_warnings.h"
#include "run/thread_tracer.h"
#include "run/ticker.h"

#define TURN_LENGTH (10 * MILLISECOND)

struct kernel_collector {
    struct count_collector base;
    struct open_counters counters;
    bool is_traced; /* `tracer` opens counters on each new task, which inherits none. */
    bool has_uprobes;
    struct late_task_watch late_tasks;
    struct thread_exits thread_exits;
    struct thread_tracer tracer;
    struct ticker ticker;
    int64_t next_tick, next_turn;
};

/* The probe waits for a child of its own, so it comes before the command's is started. */
static int wrap(struct collector *collector, struct session *s, struct child_options *child,
                struct error *error)
{
    struct kernel_collector *k = (struct kernel_collector *)collector;
    const struct run_options *options = s->options;

    (void)child;
    (void)error;
    k->is_traced = !run_attaches(options) && !options->no_inherit &&
                   (k->has_uprobes || (options->per_thread && !thread_exits_are_reported()));
    return 0;
}

/* A uprobe that has missed calls does not say so itself. */
static void read_counters(struct kernel_collector *k)
{
    counters_read(&k->counters);
    VEC_FOR (counter, &k->base.plan->counters) {
        struct reason *reason = &k->counters.readings.reasons[(*counter)->index];

        if (!(*counter)->uprobe || !k->has_uprobes)
            continue;
        if (!reason->cause)
            *reason = late_tasks_check(&k->late_tasks);
        /* A process that is attached to keeps the file that it had. */
        if (!reason->cause && k->is_traced)
            *reason = uprobe_site_check((*counter)->uprobe);
    }
}

static int open_per_thread(struct kernel_collector *k, struct session *s, struct error *error)
{
    if (k->is_traced) {
        s->child.tracer = (struct child_tracer){thread_tracer_poll, &k->tracer};
        return thread_tracer_open(&k->tracer, &k->counters, error);
    }

    int rc = thread_exits_open(&k->thread_exits, &k->counters, error);
    VEC_FOR (ring, &k->thread_exits.rings)
        session_watch(s, ring->ring.fd);
    return rc;
}

static int open_on(struct collector *collector, struct session *s, task_or_cpu_vec targets,
                   struct error *error)
{
    struct kernel_collector *k = (struct kernel_collector *)collector;
    const struct run_options *options = s->options;
    bool is_launch = !run_attaches(options);

    k->counters = (struct open_counters){
        .machine = s->runner->machine,
        .arena = s->arena,
        .plan = k->base.plan,
        .options = {.pass = k->base.pass,
                    .starts_on_exec = is_launch && !options->delay_ns,
                    .inherits = run_inherits(options) && !k->is_traced,
                    .reports_exits = is_launch && options->per_thread && !k->is_traced,
                    .has_cgroup = s->attachment.has_cgroup,
                    .cgroup = s->attachment.cgroup}};

    int rc = counters_open(&k->counters, targets, error);
    if (rc == 0 && is_launch && (options->per_thread || k->is_traced) && k->counters.groups.count)
        rc = open_per_thread(k, s, error);
    if (rc == 0 && k->has_uprobes && options->pids.count && run_inherits(options))
        late_tasks_watch(&k->late_tasks, s->arena, &targets);
    if (rc < 0)
        return rc;
    if (options->interval_ns && !ticker_open(&k->ticker, &k->counters, options))
        return ERROR_NO_MEMORY(error);
    /* A thread that starts another between two members of a group breaks the group. */
    s->should_reopen |= k->counters.broke_group;
    s->awaits_exec |= options->interval_ns || k->base.plan->turns > 1;
    k->base.readings = k->counters.readings;
    return 0;
}

static void start(struct collector *collector, struct session *s, int64_t now)
{
    struct kernel_collector *k = (struct kernel_collector *)collector;
    const struct run_options *options = s->options;

    counters_start(&k->counters);
    if (options->interval_ns)
        k->next_tick = s->began + options->delay_ns + options->interval_ns;
    if (k->base.plan->turns > 1)
        k->next_turn = now + TURN_LENGTH;
}

static int64_t run_timers(struct collector *collector, struct session *s, int64_t now)
{
    struct kernel_collector *k = (struct kernel_collector *)collector;
    int64_t interval = s->options->interval_ns;

    if (now >= k->next_turn) {
        counters_next_turn(&k->counters);
        k->next_turn = now + TURN_LENGTH;
    }
    if (now >= k->next_tick) {
        if (!s->options->is_stalled(s->options->context)) {
            read_counters(k);
            ticker_tick(&k->ticker, now - s->began, false);
        }
        k->next_tick += ((now - k->next_tick) / interval + 1) * interval;
        s->is_over |= k->ticker.has_failed && !s->child.pid;
    }
    return MIN(k->next_turn, k->next_tick);
}

static void drain(struct collector *collector, struct session *s)
{
    (void)s;
    thread_exits_drain(&((struct kernel_collector *)collector)->thread_exits);
}

static void add_warnings(struct kernel_collector *k, struct session *s, struct run_info *run)
{
    struct open_counters *c = &k->counters;
    struct reason reason = why_never_started(s);

    if (reason.cause)
        reading_table_refuse(&c->readings, c->plan, k->base.pass, k->base.pass, reason);
    if (s->child.tracer.poll)
        VEC_ADD(s->arena, &run->notes,
                arena_printf(s->arena,
                             "%s traces the command, which adds context switches as threads start, "
                             "and keeps setuid programs and debuggers from working.",
                             k->has_uprobes ? "To give each thread its uprobes, hwcount"
                                            : "On this kernel --per-thread"));
    if (!run_attaches(s->options)) {
        warn_about_survivors(s, &run->warnings);
        warn_about_coverage(s, c, &run->warnings);
    }
}

static int finish(struct collector *collector, struct session *s, struct run_info *run,
                  struct error *error)
{
    struct kernel_collector *k = (struct kernel_collector *)collector;

    read_counters(k);
    if (s->options->interval_ns && s->has_started)
        ticker_tick(&k->ticker, s->elapsed_ns, true);
    add_warnings(k, s, run);
    k->base.readings = k->counters.readings;
    k->base.trends = k->ticker.trends;

    int rc = k->thread_exits.rings.count
                 ? thread_exits_divide(&k->thread_exits, &k->base.readings, error)
                 : 0;
    if (rc < 0)
        return rc;
    if (k->thread_exits.lost_records)
        VEC_ADD(s->arena, &run->warnings,
                "threads ended faster than their counts could be collected, so some share the "
                "first row; the totals are whole");
    reading_table_apply_clocks(&k->base.readings, k->base.plan);
    return 0;
}

static void close_all(struct collector *collector, struct session *s)
{
    struct kernel_collector *k = (struct kernel_collector *)collector;

    thread_exits_close(&k->thread_exits);
    late_tasks_close(&k->late_tasks);
    /* Only the last close of an event is slow, and the runner's idle one is still open. */
    if (s->runner->idle.groups.count)
        counters_close(&k->counters);
    else
        close_deferred(&k->counters);
}

struct count_collector *kernel_collector_new(struct arena *arena, const struct plan *plan,
                                             unsigned pass)
{
    static const struct collector_calls calls = {wrap,  open_on, start,    run_timers,
                                                 drain, finish,  close_all};
    struct kernel_collector *k = ARENA_NEW(arena, struct kernel_collector);

    if (!k)
        return NULL;
    *k = (struct kernel_collector){
        .base = {{&calls}, .plan = plan, .pass = pass}, .next_tick = NEVER, .next_turn = NEVER};
    VEC_FOR (counter, &plan->counters)
        k->has_uprobes |= (*counter)->uprobe && plan_pass_of(plan, *counter) == pass;
    return &k->base;
}
