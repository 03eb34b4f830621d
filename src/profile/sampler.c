#include "profile/sampler.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "count/descriptors.h"
#include "plan/diagnose.h"
#include "plan/probe.h"
#include "sys/clock.h"

/* Any user may lock 128 pages for each CPU, and by default 2,048 more. */
enum {
    PAGES_FOR_EACH_CPU = 128,
    SPARE_PAGES = 2048,
    LONGEST_RECORD = 1 << 16,
    FORMAT_LOST = 1 << 4
};

/* They belong to this process, and so never hang up while any task still writes. */
static int open_rings(struct sampler *s, struct error *error)
{
    struct arena *arena = s->machine->arena;
    range_vec cpus = machine_cpus(s->machine);
    size_t pages = s->stacks->call_graph ? 1024 : 512;

    if (!cpus.count)
        return ERROR(error, ENODEV, "cannot list the CPUs: /sys is not mounted");
    while (pages > PAGES_FOR_EACH_CPU + SPARE_PAGES / cpus.count)
        pages /= 2;
    VEC_FOR (cpu, &cpus) {
        const struct perf_event_attr attr = {.disabled = 1,
                                             .watermark = 1,
                                             .wakeup_watermark =
                                                 (uint32_t)(pages * (size_t)getpagesize() / 8)};
        struct sampler_ring added = {.cpu = (int)*cpu,
                                     .record = arena_array(arena, LONGEST_RECORD, 1)};

        if (!added.record || !VEC_ADD(arena, &s->rings, added))
            return ERROR_NO_MEMORY(error);

        int rc = ring_open(&s->rings.items[s->rings.count - 1].ring, attr, 0, added.cpu, pages);
        if (rc == -EMFILE)
            return descriptors_exhausted(cpus.count, error);
        if (rc < 0)
            return ERROR(error, -rc, "cannot set up the buffers for samples: %s%s", strerror(-rc),
                         rc == -EPERM ? "; raise 'ulimit -l'" : "");
    }
    return 0;
}

static int open_event(struct sampler *s, const struct counter *counter, pid_t task, int cpu)
{
    struct perf_event_attr attr = counter_attr(counter, s->starts_on_exec);

    attr.enable_on_exec = s->starts_on_exec;
    attr.inherit = 1;
    attr.precise_ip = s->operand->def.modifiers.precise & 3;
    attr.freq = !s->stacks->period;
    attr.sample_period = attr.freq ? s->frequency : s->stacks->period;
    attr.read_format |= FORMAT_LOST;
    stacks_request(s->stacks, &attr);

    int fd = kernel_perf_open(&attr, task, cpu, -1, 0);

    /* Older kernels lack first the count of lost samples, and then build ids. */
    for (int older = 0; older < 2 && fd == -EINVAL; older++) {
        attr.read_format &= ~(uint64_t)FORMAT_LOST;
        attr.build_id = !older;
        fd = kernel_perf_open(&attr, task, cpu, -1, 0);
    }
    return fd;
}

static int refuse(struct sampler *s, const struct counter *counter, int failure, size_t wanted,
                  struct error *error)
{
    if (failure == -EMFILE)
        return descriptors_exhausted(wanted, error);

    int rc = ERROR(error, -failure, "%s cannot be sampled", counter->name);
    if ((failure != -EINVAL && failure != -EOPNOTSUPP) || probe_counter(counter) < 0)
        error_hint(
            error, "%s",
            reason_text(s->machine->arena, diagnose_open(s->machine, counter, failure, false)));
    else if (s->operand->def.modifiers.precise)
        error_hint(error, "its PMU is not that precise; use fewer p modifiers");
    else
        error_hint(error, "its PMU can count it, but not interrupt at that threshold; use a larger "
                          "one, another event, or 'hwcount stat'");
    return rc;
}

static int open_part(struct sampler *s, const struct counter *counter, const task_or_cpu_vec *tasks,
                     struct error *error)
{
    VEC_FOR (task, tasks) {
        VEC_FOR (ring, &s->rings) {
            if (counter_is_hybrid(counter) &&
                !ranges_contain(&counter->pmu->cpus, (unsigned)ring->cpu))
                continue;

            int fd = open_event(s, counter, task->pid, ring->cpu);
            if (fd == -ESRCH)
                break;
            if (fd < 0)
                return refuse(s, counter, fd, tasks->count * s->rings.count, error);
            if (!VEC_ADD(s->machine->arena, &s->events, fd)) {
                kernel_perf_close(fd);
                return ERROR_NO_MEMORY(error);
            }

            int rc = kernel_perf_redirect(fd, ring->ring.fd);
            if (rc < 0)
                return ERROR(error, -rc, "cannot direct the samples to their buffer: %s",
                             strerror(-rc));
        }
    }
    return 0;
}

int sampler_open(struct sampler *s, const task_or_cpu_vec *tasks, struct error *error)
{
    int rc = open_rings(s, error);

    for (size_t i = 0; i < s->operand->parts.count && rc == 0; i++)
        rc = open_part(s, s->operand->parts.items[i], tasks, error);
    return rc;
}

/*
 * A mapping is written before any sample in it is taken, though perhaps to another ring. So all
 * that a record depends on is there by its own time, and it is safe to go as far as now.
 */
void sampler_drain(void *sampler)
{
    struct sampler *s = sampler;
    uint64_t now = (uint64_t)clock_now();

    for (;;) {
        struct sampler_ring *first = NULL;
        uint64_t earliest = now;

        VEC_FOR (ring, &s->rings) {
            if (!ring->words)
                ring->words =
                    ring_take(&ring->ring, ring->record, LONGEST_RECORD) / sizeof(uint64_t);

            uint64_t time = stacks_time_of(ring->record, ring->words);
            if (ring->words && time <= earliest) {
                first = ring;
                earliest = time;
            }
        }
        if (!first)
            return;
        stacks_take(s->stacks, first->record, first->words);
        first->words = 0;
    }
}

void sampler_finish(struct sampler *s)
{
    uint64_t lost = 0;
    uint64_t enabled = 0;
    uint64_t running = 0;

    VEC_FOR (event, &s->events)
        kernel_perf_disable(*event);
    sampler_drain(s);
    VEC_FOR (event, &s->events) {
        struct {
            uint64_t count, enabled, running, lost;
        } totals = {0};

        kernel_perf_read(*event, &totals, sizeof(totals));
        enabled += totals.enabled;
        running += totals.running;
        lost += totals.lost;
        s->counted += totals.count;
    }
    /* A ring tells of a loss only before its next record, and there may be none. */
    s->stacks->lost = MAX(s->stacks->lost, lost);
    /* A task's event is enabled on every CPU, and runs on one. */
    s->was_multiplexed = s->operand->parts.items[0]->source == SOURCE_HARDWARE &&
                         running < enabled / s->rings.count / 10 * 9;
}

void sampler_close(struct sampler *s)
{
    while (s->events.count)
        kernel_perf_close(s->events.items[--s->events.count]);
    while (s->rings.count)
        ring_close(&s->rings.items[--s->rings.count].ring);
}
