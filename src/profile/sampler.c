#include "profile/sampler.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "count/descriptors.h"
#include "plan/diagnose.h"
#include "plan/precision.h"
#include "plan/probe.h"

enum {
    FORMAT_LOST = 1 << 4, /* Linux 4.18's header lacks it. */
    RECORDS_AT_A_TIME = 20000,
    USUAL_STACK_SIZE = 32 << 10,
    MIN_STACK_SIZE = 1 << 10,
    /* The default rate lets a ring hold 1/32 of a second, which a busy machine may make us wait. */
    FILLS_A_SECOND = 32,
    MIN_FREQUENCY = 250,
};

static const struct counter *first_counter(const struct sampler *s)
{
    return s->sampling.event->parts.items[0];
}

static bool copies_stacks(const struct sampler *s)
{
    enum call_graph how = s->recorder->call_graph;

    if (s->recorder->is_off_cpu && first_counter(s)->excludes.kernel)
        return false;
    return how == CALLS_BY_TABLES || how == CALLS_AUTO;
}

/* A sample and its twin are taken at the same moment only if their two events count in step. */
static bool wants_twins(const struct sampler *s)
{
    const struct sampling *how = &s->sampling;

    if (!copies_stacks(s) || s->is_short_of_descriptors)
        return false;
    if (s->recorder->is_off_cpu)
        return true;
    return first_counter(s)->source == SOURCE_SOFTWARE && !unit_is_time(how->event->def.unit) &&
           (how->period == 1 || (how->period && how->is_launch && !how->is_delayed));
}

static void choose_ring_sizes(struct sampler *s)
{
    size_t *sizes = s->rings.sizes;

    s->recorder->has_twins = wants_twins(s);
    sizes[STREAM_TASKS] = s->is_short_of_descriptors ? 0 : 1 << 20;
    sizes[STREAM_WAKEUPS] = s->wakeups.id ? 4 << 20 : 0;
    sizes[STREAM_TWINS] = s->recorder->has_twins ? 8 << 20 : 0;
    sizes[STREAM_SAMPLES] = s->recorder->call_graph ? 4 << 20 : 2 << 20;
    if (copies_stacks(s) && !s->recorder->has_twins)
        sizes[STREAM_SAMPLES] = 16 << 20;
}

/* Where the rings are small, less of each stack is copied, and then the rate is lowered. */
static void fit_copies_to_ring(struct sampler *s, size_t ring_size)
{
    struct sampling *how = &s->sampling;

    if (!how->stack_size)
        how->stack_size = ring_size >= 64UL * USUAL_STACK_SIZE && !s->recorder->has_twins
                              ? USUAL_STACK_SIZE
                              : USUAL_STACK_SIZE / 2;
    how->stack_size = (uint32_t)MIN(how->stack_size, MAX(ring_size / 8, MIN_STACK_SIZE));

    uint64_t bearable = MAX(ring_size / how->stack_size * FILLS_A_SECOND, MIN_FREQUENCY);
    if (how->may_lower_frequency && how->frequency > bearable) {
        how->frequency = bearable / MIN_FREQUENCY * MIN_FREQUENCY;
        s->has_lowered_frequency = true;
    }
}

static bool attaches_to_processes(const struct sampler *s)
{
    return s->sampling.inherits && !s->sampling.is_launch;
}

static void choose_formats(struct sampler *s)
{
    struct sample_format *formats = s->rings.formats;
    enum stream copying = s->recorder->has_twins ? STREAM_TWINS : STREAM_SAMPLES;

    formats[STREAM_SAMPLES] =
        (struct sample_format){.period = s->sampling.period, .has_chain = s->recorder->call_graph};
    formats[STREAM_SAMPLES].has_id = attaches_to_processes(s);
    formats[STREAM_TWINS] = formats[STREAM_SAMPLES];
    formats[STREAM_WAKEUPS] =
        (struct sample_format){.period = 1, .woken_offset = s->wakeups.tid_offset};
    if (!copies_stacks(s))
        return;
    fit_copies_to_ring(s, s->rings.sizes[copying]);
    formats[STREAM_SAMPLES].registers = unwind_sampled_stack_pointer();
    formats[copying].registers = unwind_sampled_registers();
    formats[copying].stack_size = s->sampling.stack_size;
}

/* The attributes are those that every supported kernel knows. */
static struct perf_event_attr sampling_attr(const struct sampler *s, const struct counter *counter,
                                            enum stream stream)
{
    const struct sampling *how = &s->sampling;
    struct perf_event_attr attr = counter_attr(counter, true);

    attr.enable_on_exec = how->is_launch && !how->is_delayed;
    attr.precise_ip = s->precision & 3;
    attr.freq = !how->period;
    attr.sample_period = attr.freq ? how->frequency : how->period;
    records_request_samples(&s->rings.formats[stream], &attr);
    return attr;
}

static struct perf_event_attr attr_of(const struct sampler *s, const struct counter *counter,
                                      enum stream stream)
{
    const struct sampling *how = &s->sampling;
    struct perf_event_attr attr = sampling_attr(s, counter, stream);

    if (stream == STREAM_TASKS)
        attr = (struct perf_event_attr){.size = sizeof(attr),
                                        .type = PERF_TYPE_SOFTWARE,
                                        .config = PERF_COUNT_SW_DUMMY,
                                        .read_format = attr.read_format,
                                        .disabled = how->is_launch,
                                        .enable_on_exec = how->is_launch,
                                        .exclude_kernel = 1,
                                        .exclude_hv = 1};
    if (stream != STREAM_TASKS && s->recorder->is_off_cpu) {
        attr.config = attr.exclude_kernel ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CONTEXT_SWITCHES;
        attr.context_switch = stream == STREAM_SAMPLES;
    }
    if (stream == STREAM_TASKS || s->is_short_of_descriptors)
        records_request_tasks(&attr, !s->lacks_build_ids);
    if (!s->lacks_lost_count)
        attr.read_format |= FORMAT_LOST;
    attr.inherit = how->inherits;
    if (stream == STREAM_WAKEUPS) {
        attr.type = PERF_TYPE_TRACEPOINT;
        attr.config = s->wakeups.id;
        attr.disabled = attr.enable_on_exec = attr.inherit = 0;
    }
    return attr;
}

/* A process may move into the cgroup with its mappings, and be woken from outside. */
static int open_event(struct sampler *s, const struct counter *counter, pid_t task,
                      const struct stream_ring *ring)
{
    bool is_in_cgroup =
        s->sampling.cgroup >= 0 && (ring->stream == STREAM_SAMPLES || ring->stream == STREAM_TWINS);

    for (;;) {
        struct perf_event_attr attr = attr_of(s, counter, ring->stream);
        int fd = kernel_perf_open(&attr, is_in_cgroup ? s->sampling.cgroup : task, ring->cpu, -1,
                                  is_in_cgroup ? PERF_FLAG_PID_CGROUP : 0);

        if (fd != -EINVAL || s->lacks_build_ids)
            return fd;
        s->lacks_build_ids = s->lacks_lost_count;
        s->lacks_lost_count = true;
    }
}

static int refuse(struct sampler *s, const struct counter *counter, int failure,
                  struct error *error)
{
    int rc = ERROR(error, -failure, "%s cannot be sampled", counter->name);

    if ((failure != -EINVAL && failure != -EOPNOTSUPP) || probe_counter(counter) < 0)
        error_hint(
            error, "%s",
            reason_text(s->machine->arena, diagnose_open(s->machine, counter, failure, false)));
    else if (s->precision)
        error_hint(error, "its PMU cannot sample it precisely here; leave out :p or :P");
    else
        error_hint(error, "its PMU can count it, but not interrupt at that threshold; use a larger "
                          "one, another event, or 'hwcount stat'");
    return rc;
}

/* A hybrid CPU has a counter for each kind of core. Returns NULL if none is for this CPU. */
static const struct counter *counter_for(const struct sampler *s, int cpu)
{
    VEC_FOR (part, &s->sampling.event->parts)
        if (!counter_is_hybrid(*part) || ranges_contain(&(*part)->pmu->cpus, (unsigned)cpu))
            return *part;
    return NULL;
}

static int open_on_ring(struct sampler *s, pid_t task, const struct stream_ring *ring,
                        struct error *error)
{
    const struct counter *counter =
        ring->stream == STREAM_TASKS ? first_counter(s) : counter_for(s, ring->cpu);

    if (!counter)
        return 0;

    int fd = open_event(s, counter, task, ring);
    if (fd == -ESRCH)
        return 0;
    /* With no breakpoint free, a sample goes without its twin, and a late thread needs no new
     * event, as it has inherited one. */
    if (fd == -ENOSPC && (ring->stream == STREAM_TWINS || s->recorder->may_have_duplicates))
        return 0;
    if (fd < 0)
        return fd == -EMFILE ? fd : refuse(s, counter, fd, error);
    if (!VEC_ADD(s->machine->arena, &s->events, (struct sampler_event){fd, ring->stream})) {
        kernel_perf_close(fd);
        return ERROR_NO_MEMORY(error);
    }

    int rc = kernel_perf_redirect(fd, ring->ring.fd);
    if (rc < 0)
        return ERROR(error, -rc, "cannot direct the samples to their buffer: %s", strerror(-rc));
    return 0;
}

/* On a hybrid CPU, :P is the highest level that every kind of core has. */
static int choose_precision(struct sampler *s, struct error *error)
{
    const struct planned_event *event = s->sampling.event;
    unsigned lowest = MAX_PRECISE;

    s->precision = 0;
    VEC_FOR (part, &event->parts) {
        struct perf_event_attr attr = sampling_attr(s, *part, STREAM_SAMPLES);
        struct reason reason =
            precision_choose(s->machine, *part, event->def.modifiers, &attr, &s->precision_note);

        if (reason.cause) {
            int rc = ERROR(error, EINVAL, "%s cannot be sampled", (*part)->name);

            error_hint(error, "%s", reason_text(s->machine->arena, reason));
            return rc;
        }
        lowest = MIN(lowest, (unsigned)attr.precise_ip);
    }
    s->precision = lowest;
    return 0;
}

static bool is_sampled_cpu(const task_or_cpu_vec *targets, int cpu)
{
    VEC_FOR (target, targets)
        if (target->cpu == cpu)
            return true;
    return false;
}

static void choose_source_of_wakeups(struct sampler *s, bool is_cpu_wide)
{
    struct waits *waits = &s->recorder->waits;
    struct schedstat own;

    s->wakeups = (struct wakeup_tracepoint){0};
    waits->wakeups = WAKEUPS_UNSEEN;
    if (!first_counter(s)->excludes.kernel && !s->is_short_of_descriptors)
        s->wakeups = off_cpu_wakeup_tracepoint(s->machine);
    if (s->wakeups.id)
        waits->wakeups = WAKEUPS_TRACED;
    else if (!is_cpu_wide && waits->threads->may_read_proc && task_schedstat(getpid(), &own) &&
             own.arrivals)
        waits->wakeups = WAKEUPS_FROM_SCHEDSTAT;
}

/* A process may map its code on one CPU, and run it on another. A wait may end on another too. */
static bool needs_event(const struct sampler *s, const struct stream_ring *ring)
{
    if (ring->stream == STREAM_WAKEUPS)
        return false;
    return !ring->is_of_other_cpu || ring->stream == STREAM_TASKS ||
           (s->recorder->is_off_cpu && ring->stream == STREAM_SAMPLES);
}

static int open_all(struct sampler *s, const task_or_cpu_vec *targets, struct error *error)
{
    range_vec cpus = machine_cpus(s->machine);
    bool is_cpu_wide = targets->count && targets->items[0].cpu >= 0;
    size_t tasks = is_cpu_wide ? 1 : targets->count;

    if (s->recorder->is_off_cpu)
        choose_source_of_wakeups(s, is_cpu_wide);
    choose_ring_sizes(s);

    int rc = ring_set_open(&s->rings, s->machine->arena, &cpus, error);
    if (rc < 0)
        return rc;
    choose_formats(s);
    rc = choose_precision(s, error);
    s->is_cpu_wide = is_cpu_wide;
    s->cpu_count = cpus.count;
    s->recorder->ring_count = s->rings.rings.count;
    s->recorder->may_have_duplicates = false;
    VEC_FOR (ring, &s->rings.rings)
        ring->is_of_other_cpu = is_cpu_wide && !is_sampled_cpu(targets, ring->cpu);
    for (size_t i = 0; i < tasks * s->rings.rings.count && rc == 0; i++) {
        const struct stream_ring *ring = &s->rings.rings.items[i % s->rings.rings.count];

        /* Any task may wake one of ours, so each CPU has one event for all of them. */
        if (ring->stream == STREAM_WAKEUPS && i < s->rings.rings.count)
            rc = open_on_ring(s, -1, ring, error);
        else if (needs_event(s, ring))
            rc = open_on_ring(s, targets->items[i / s->rings.rings.count].pid, ring, error);
    }
    return rc == -EMFILE ? descriptors_exhausted(tasks * s->rings.rings.count, error) : rc;
}

int sampler_open(struct sampler *s, const task_or_cpu_vec *targets, struct error *error)
{
    int rc = open_all(s, targets, error);

    if (rc != -EMFILE || s->is_short_of_descriptors)
        return rc;
    sampler_close(s);
    s->is_short_of_descriptors = s->recorder->may_miss_mappings = true;
    return open_all(s, targets, error);
}

int sampler_add_thread(struct sampler *s, pid_t tid, struct error *error)
{
    int rc = 0;

    s->recorder->may_have_duplicates = true;
    for (size_t i = 0; i < s->rings.rings.count && rc == 0; i++)
        if (needs_event(s, &s->rings.rings.items[i]))
            rc = open_on_ring(s, tid, &s->rings.rings.items[i], error);
    return rc == -EMFILE ? descriptors_exhausted(s->events.count + s->rings.rings.count, error)
                         : rc;
}

static void enable_samples(const struct sampler *s)
{
    VEC_FOR (event, &s->events)
        if (event->stream != STREAM_TASKS)
            kernel_perf_enable(event->fd);
}

/* A thread that is being born just then may inherit an event as it was before, and so be missed. */
void sampler_start(struct sampler *s)
{
    if (s->sampling.is_launch && !s->sampling.is_delayed)
        return;
    enable_samples(s);
    s->needs_second_start = s->sampling.inherits;
}

bool sampler_drain(struct sampler *s)
{
    if (s->needs_second_start)
        enable_samples(s);
    s->needs_second_start = false;
    if (!ring_set_drain(&s->rings, s->recorder, RECORDS_AT_A_TIME))
        return false;
    waits_read_schedstat(&s->recorder->waits);
    if (!s->recorder->waits.wants_peek)
        return true;
    off_cpu_peek(s->recorder);
    if (!ring_set_drain(&s->rings, s->recorder, RECORDS_AT_A_TIME))
        return false;
    off_cpu_confirm_peeks(s->recorder);
    return true;
}

void sampler_finish(struct sampler *s)
{
    uint64_t lost[STREAMS] = {0};
    uint64_t enabled = 0;
    uint64_t running = 0;

    VEC_FOR (event, &s->events)
        kernel_perf_disable(event->fd);

    uint64_t end = recorder_now(s->recorder);
    ring_set_drain(&s->rings, s->recorder, SIZE_MAX);
    recorder_finish(s->recorder, end);
    VEC_FOR (event, &s->events) {
        struct {
            uint64_t count, enabled, running, lost;
        } totals = {0};

        kernel_perf_read(event->fd, &totals, sizeof(totals));
        lost[event->stream] += totals.lost;
        if (event->stream != STREAM_SAMPLES)
            continue;
        enabled += totals.enabled;
        running += totals.running;
        s->counted += totals.count;
    }
    /* A ring tells of a loss only before its next record, and there may be none. */
    for (size_t i = 0; i < STREAMS; i++)
        s->recorder->lost[i] = MAX(s->recorder->lost[i], lost[i]);
    s->cpu_time = running;
    if (s->recorder->has_dropped_duplicates)
        s->counted = 0;
    s->may_sample_kernel = machine_access(s->machine) == ACCESS_ALL;
    /* A task has an event on each CPU. All are enabled at once, but only one of them runs. */
    s->was_multiplexed = first_counter(s)->source == SOURCE_HARDWARE &&
                         running < enabled / (s->is_cpu_wide ? 1 : s->cpu_count) / 10 * 9;
}

void sampler_close(struct sampler *s)
{
    while (s->events.count)
        kernel_perf_close(s->events.items[--s->events.count].fd);
    ring_set_close(&s->rings);
}
