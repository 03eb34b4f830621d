/* Profiles an event by the kernel's samples. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "process/executable.h"
#include "profile/off_cpu.h"
#include "profile/sampler_remarks.h"
#include "run/profile_collector.h"
#include "run/run_warnings.h"
#include "run/scripts.h"
#include "sys/files.h"

enum { DEFAULT_FREQUENCY = 4000, MIN_CLOCK_PERIOD = 10000, MAX_ROUNDS = 6 };

/* The rings are read this often, so that a binary is opened while its process still lives. */
#define DRAIN_INTERVAL (10 * MILLISECOND)
/* A wait's stack can be peeked at only while it lasts, and schedstat holds only sums. */
#define PEEK_INTERVAL MILLISECOND

struct sampler_collector {
    struct collector collector;
    struct recording *recording;
    struct recorder recorder;
    struct sampler sampler;
    bool has_read_proc, has_backlog;
};

static int choose_rate(struct recording *r, const struct planned_event *event, struct error *error)
{
    struct profile *profile = r->profile;
    const struct counter *counter = event->parts.items[0];
    bool is_clock = unit_is_time(event->def.unit);
    long limit =
        file_number(r->arena, "/proc/sys/kernel/perf_event_max_sample_rate", DEFAULT_FREQUENCY);
    const struct output *output = &r->plan->outputs.items[0];

    if (output->def.period && output->def.frequency)
        return ERROR(error, EINVAL, "period= and freq= cannot go together");
    if (output_has_rate(output) && (r->options->period || r->options->frequency))
        return ERROR(error, EINVAL, "-c and -F cannot go with the terms period= and freq=");
    profile->period = output->def.period + r->options->period;
    profile->frequency = output->def.frequency + r->options->frequency;
    /* What the kernel counts itself is rare enough to be taken every time, and so exactly. */
    if (!profile->period && !profile->frequency && counter->source == SOURCE_SOFTWARE && !is_clock)
        profile->period = 1;
    else if (!profile->period && !profile->frequency)
        profile->frequency = (uint64_t)MIN(limit, DEFAULT_FREQUENCY);
    if (profile->frequency > (uint64_t)limit)
        return ERROR(error, EINVAL,
                     "-F %" PRIu64 " is above the kernel's limit of %ld; lower it, or as root "
                     "raise kernel.perf_event_max_sample_rate",
                     profile->frequency, limit);
    if (is_clock && (profile->period ? profile->period : SECOND / MAX(profile->frequency, 1)) <
                        MIN_CLOCK_PERIOD)
        return ERROR(error, EINVAL,
                     "a clock's threshold is in nanoseconds, and the kernel's shortest is %d",
                     MIN_CLOCK_PERIOD);
    /* A clock counts kernel time whatever is asked, but does not sample there. */
    if (is_clock && (counter->excludes.kernel || counter->excludes.user))
        profile->event.scope = counter->excludes.kernel ? SCOPE_USER : SCOPE_KERNEL;
    return 0;
}

static void describe_off_cpu(struct profile *profile)
{
    profile->is_off_cpu = true;
    profile->event = (struct value){
        .name = BLOCKED_EVENT, .unit = "ns", .source = SOURCE_SOFTWARE, .scope = SCOPE_ALL};
}

static int check_samples(struct recording *r, const struct output *output,
                         const struct planned_event *event, struct error *error)
{
    if (!event) {
        int rc = ERROR(error, EINVAL, "%s cannot be sampled: here it is the formula %s",
                       output->name, output->expression.formula);

        error_hint(error, "sample one of its events, or use --simulate");
        return rc;
    }
    if (counter_is_cpu_wide(event->parts.items[0]) || event->def.scale > 0)
        return ERROR(
            error, EINVAL,
            "%s cannot be sampled: its PMU does not follow a program; count it with 'hwcount stat'",
            output->name);
    if (r->options->call_graph == CALLS_BY_TABLES && !unwind_sampled_registers())
        return ERROR(error, EINVAL, "--call-graph=dwarf is for x86-64 and arm64; use -g");
    if (r->options->call_graph == CALLS_AUTO && !unwind_sampled_registers())
        r->profile->call_graph = CALLS_BY_FRAME_POINTER;
    if (r->options->is_off_cpu) {
        describe_off_cpu(r->profile);
        return 0;
    }
    return choose_rate(r, event, error);
}

/*
 * A thread that starts while its parent's events are being opened may miss them. Each round opens
 * events on the threads that are new. To be missed after all, a thread must descend from one that
 * was missed in every round.
 */
static int add_late_threads(struct sampler_collector *c, struct session *s, task_or_cpu_vec first,
                            struct error *error)
{
    struct map opened = {0};
    size_t known = 0;

    VEC_FOR (thread, &first)
        map_entry(s->arena, &opened, &thread->pid, sizeof(pid_t), 0);
    for (int round = 0; round < MAX_ROUNDS && known < opened.entries.count; round++) {
        task_or_cpu_vec threads = attach_targets(&s->attachment);

        known = opened.entries.count;
        VEC_FOR (thread, &threads) {
            if (map_find(&opened, &thread->pid, sizeof(pid_t)))
                continue;
            map_entry(s->arena, &opened, &thread->pid, sizeof(pid_t), 0);

            int rc = sampler_add_thread(&c->sampler, thread->pid, error);
            if (rc < 0)
                return rc;
        }
    }
    s->covers_new_threads = true;
    return 0;
}

static int wrap(struct collector *collector, struct session *s, struct child_options *child,
                struct error *error)
{
    (void)collector;
    (void)error;
    if (s->options->names_scripts)
        scripts_ask_for_names(s->arena, child);
    return 0;
}

static int open_on(struct collector *collector, struct session *s, task_or_cpu_vec targets,
                   struct error *error)
{
    struct sampler_collector *c = (struct sampler_collector *)collector;

    c->sampler.sampling.cgroup = s->attachment.has_cgroup ? s->attachment.cgroup : -1;

    int rc = sampler_open(&c->sampler, &targets, error);
    if (rc == 0 && s->options->pids.count)
        rc = add_late_threads(c, s, targets, error);
    if (rc < 0)
        return rc;
    VEC_FOR (ring, &c->sampler.rings.rings)
        session_watch(s, ring->ring.fd);
    s->drains_before_reaping = c->recorder.waits.wakeups == WAKEUPS_FROM_SCHEDSTAT;
    return 0;
}

static void read_all_processes(struct sampler_collector *c, struct arena *arena)
{
    string_vec names = {0};

    file_names(arena, "/proc", &names);
    VEC_FOR (name, &names)
        if (text_made_of(*name, TEXT_DIGITS))
            threads_add_running(&c->recorder.threads, (pid_t)strtol(*name, NULL, 10));
}

/* Learns what ran before the events were opened. */
static void read_proc(struct sampler_collector *c, struct session *s)
{
    struct threads *threads = &c->recorder.threads;

    if (c->has_read_proc)
        return;
    c->has_read_proc = true;
    if (!run_attaches(s->options))
        threads_rename(threads, s->child.pid, s->child.pid, basename(s->options->command[0]), true);
    if (s->options->on_cpus)
        read_all_processes(c, s->arena);
    VEC_FOR (pid, &s->options->pids)
        threads_add_running(threads, *pid);
    VEC_FOR (tid, &s->options->tids)
        if (!threads_find(threads, *tid))
            threads_add_running(threads, task_process(s->arena, *tid));
}

static void begin_timeline(struct recorder *r, const struct record_options *options)
{
    r->began = recorder_now(r);
    r->from = r->began + options->from_ns;
    r->to = options->to_ns ? r->began + options->to_ns : UINT64_MAX;
    r->stacks->slice_ns = options->has_timeline ? MILLISECOND : 0;
}

static struct timeline end_timeline(struct recorder *r, const struct record_options *options)
{
    uint64_t end = MAX(MIN(r->ended + 1, r->to), r->from + 1);

    if (!r->stacks->slice_ns)
        return (struct timeline){0};
    stacks_extend_timeline(r->stacks, end - r->from);
    return (struct timeline){options->from_ns, end - r->began, r->stacks->slice_ns,
                             options->to_ns != 0};
}

static void start(struct collector *collector, struct session *s, int64_t now)
{
    struct sampler_collector *c = (struct sampler_collector *)collector;

    (void)now;
    read_proc(c, s);
    if (s->options->delay_ns)
        sampler_drain(&c->sampler);
    begin_timeline(&c->recorder, c->recording->options);
    if (c->recorder.is_off_cpu && c->sampler.sampling.inherits)
        c->recorder.waits.follows_births_from = c->recorder.began;
    sampler_start(&c->sampler);
    /* On whole CPUs, the threads that sleep throughout would swamp all else. */
    if (c->recorder.is_off_cpu && !s->options->on_cpus &&
        (run_attaches(s->options) || s->options->delay_ns))
        off_cpu_note_blocked(&c->recorder, &s->options->tids);
}

static int64_t run_timers(struct collector *collector, struct session *s, int64_t now)
{
    const struct sampler_collector *c = (struct sampler_collector *)collector;
    bool peeks = c->recorder.is_off_cpu &&
                 (!c->recorder.has_twins || c->recorder.waits.wakeups == WAKEUPS_FROM_SCHEDSTAT);

    (void)s;
    if (c->has_backlog)
        return now;
    return now + (peeks ? PEEK_INTERVAL : DRAIN_INTERVAL);
}

static void drain(struct collector *collector, struct session *s)
{
    struct sampler_collector *c = (struct sampler_collector *)collector;

    read_proc(c, s);
    c->has_backlog = !sampler_drain(&c->sampler);
}

static struct reason why_not_sampled(const struct recording *r, const struct session *s)
{
    if (r->profile->samples)
        return NO_REASON;
    if (!run_attaches(r->run) &&
        executable_is_privileged(executable_find(r->arena, r->run->command[0])))
        return reason_of("the kernel stops sampling when a setuid program starts",
                         "use a copy without the privilege");
    return why_never_started(s);
}

static int finish(struct collector *collector, struct session *s, struct run_info *run,
                  struct error *error)
{
    struct sampler_collector *c = (struct sampler_collector *)collector;
    struct recording *r = c->recording;
    struct profile *profile = r->profile;

    (void)error;
    sampler_finish(&c->sampler);
    profile->timeline = end_timeline(&c->recorder, r->options);
    profile->cpu_wait = r->stacks.other_weight;
    r->length_ns = c->recorder.ended - c->recorder.began;
    r->stack_size = c->sampler.sampling.stack_size;
    profile->frequency = c->sampler.sampling.frequency;
    profile->samples = c->recorder.samples;
    profile->lost = c->recorder.lost[STREAM_SAMPLES];
    profile->throttles = c->recorder.throttles;
    if (c->sampler.sampling.period != 1 || profile->lost || profile->throttles ||
        c->sampler.was_multiplexed)
        profile->event.status = STATUS_SCALED;
    remark_on_sampling(r->arena, profile, &c->sampler);
    if (!run_attaches(r->run))
        warn_about_survivors(s, &run->warnings);
    profile->event.reason = why_not_sampled(r, s);
    if (profile->event.reason.cause)
        profile->event.status = STATUS_UNAVAILABLE;
    return 0;
}

static void close_all(struct collector *collector, struct session *s)
{
    struct sampler_collector *c = (struct sampler_collector *)collector;

    (void)s;
    sampler_close(&c->sampler);
    recorder_close(&c->recorder);
}

struct collector *sampler_collector_new(struct recording *r, struct error *error)
{
    static const struct collector_calls calls = {.wrap = wrap,
                                                 .open = open_on,
                                                 .start = start,
                                                 .run_timers = run_timers,
                                                 .drain = drain,
                                                 .finish = finish,
                                                 .close = close_all};
    const struct output *output = &r->plan->outputs.items[0];
    const struct planned_event *event = expression_single(&output->expression);
    struct sampler_collector *c = ARENA_NEW(r->arena, struct sampler_collector);

    if ((c ? check_samples(r, output, event, error) : ERROR_NO_MEMORY(error)) != 0)
        return NULL;
    c->collector.calls = &calls;
    c->recording = r;
    recorder_open(&c->recorder, &r->stacks);
    c->recorder.call_graph = r->profile->call_graph;
    c->recorder.is_off_cpu = r->options->is_off_cpu;
    c->recorder.may_miss_mappings = run_attaches(r->run);
    c->sampler =
        (struct sampler){.machine = r->machine,
                         .sampling = {.event = event,
                                      .period = r->options->is_off_cpu ? 1 : r->profile->period,
                                      .frequency = r->profile->frequency,
                                      .stack_size = (uint32_t)r->options->stack_size,
                                      .may_lower_frequency = !r->options->frequency,
                                      .is_launch = !run_attaches(r->run),
                                      .is_delayed = r->run->delay_ns > 0,
                                      .inherits = run_inherits(r->run) && !r->run->on_cpus},
                         .recorder = &c->recorder};
    return &c->collector;
}
