#include "translator/tools/counts.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "translator/cache/capacity.h"
#include "translator/tools/called.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/sites.h"

static bool keeps_totals, counts_outside;
/* The thread's work stands in for its total of instructions, so a run adds to only one word. */
static bool counts_by_work;

static bool needs_sites(void)
{
    return settings.options & (SIM_BY_SITE | SIM_INSIDE);
}

/* Whether, of all that translated code can count, at most the instructions are asked for. */
static bool needs_one_total(void)
{
    return !needs_sites() && !(settings.options & (SIM_CALL_GRAPH | SIM_HEAP_STACKS)) &&
           !counts_outside && !wants(SIM_BRANCHES, SIM_DOUBLE_OPS) && !called_is_wanted();
}

static bool needs_counters(const struct trace *trace)
{
    /* Beside totals, first traces have them only so that hot ones can be found. */
    bool finds_hot_traces = (counts_by_work && !log_is_on()) || settings.options & SIM_HEAP_STACKS;

    return !keeps_totals || needs_sites() || (finds_hot_traces && !trace->origin);
}

/* What a run of steps adds up to. It is kept so that adding a step takes next to no branch. */
struct tally {
    int64_t by_flow[FLOWS], taken, loads, stores;
    unsigned uncounted; /* STEP_UNCOUNTED to add up only the steps that have that, or else 0 */
};

static void add_arithmetic(const struct instruction_type *type, int64_t times, int64_t *counts)
{
    counts[type->arithmetic] += times;
    counts[SIM_FMA] += type->is_fma ? times : 0;
    if (type->arithmetic == SIM_SCALAR_SINGLE || type->arithmetic == SIM_PACKED_SINGLE)
        counts[SIM_SINGLE_OPS] += times * type->operations;
    else if (type->arithmetic != SIM_X87)
        counts[SIM_DOUBLE_OPS] += times * type->operations;
}

/* The step ran `times` times, and of those it left the trace `left` times. */
static inline void tally_step(struct tally *tally, const struct step *step, int64_t times,
                              int64_t left, int64_t *counts)
{
    const struct instruction_type *type = step_type(step);
    int64_t accesses = step->flags & STEP_REPEATED ? 0 : times;
    int64_t taken = step->flags & STEP_TAKEN ? times - left : left;

    if ((step->flags & STEP_UNCOUNTED) != tally->uncounted)
        return;
    counts[SIM_INSTRUCTIONS] += times;
    tally->by_flow[type->flow] += times;
    tally->taken += taken;
    tally->loads += accesses * type->loads;
    tally->stores += accesses * type->stores;
    if (type->operations)
        add_arithmetic(type, times, counts);
    if (called_is_wanted())
        called_weigh(step, times, type->flow == FLOW_CONDITIONAL ? taken : times, counts);
}

static void add_tally(const struct tally *tally, int64_t *counts)
{
    const int64_t *of = tally->by_flow;
    int64_t conditional = of[FLOW_CONDITIONAL];
    int64_t jumps = of[FLOW_JUMP] + of[FLOW_INDIRECT_JUMP];
    int64_t calls = of[FLOW_CALL] + of[FLOW_INDIRECT_CALL];

    counts[SIM_BRANCHES] += conditional + jumps + calls + of[FLOW_RETURN];
    counts[SIM_CONDITIONAL] += conditional;
    counts[SIM_TAKEN] += tally->taken;
    counts[SIM_NOT_TAKEN] += conditional - tally->taken;
    counts[SIM_JUMPS] += jumps;
    counts[SIM_CALLS] += calls;
    counts[SIM_RETURNS] += of[FLOW_RETURN];
    counts[SIM_INDIRECT] += of[FLOW_INDIRECT_JUMP] + of[FLOW_INDIRECT_CALL];
    counts[SIM_LOADS] += tally->loads;
    counts[SIM_STORES] += tally->stores;
}

static void weigh(const struct step *step, int64_t times, int64_t left, int64_t *counts)
{
    struct tally tally = {0};

    tally_step(&tally, step, times, left, counts);
    add_tally(&tally, counts);
}

static void add_to_site(const struct step *step, const int64_t *counts)
{
    sites_add(step, counts);
    if (called_is_wanted())
        called_settle_sites(step, counts);
}

/*
 * Adds up the quantities, and tells the sites unless it `is_planning`. The counter of whole runs
 * can stand before a side exit. A run that leaves there then takes the remaining steps back.
 */
static void weigh_trace(const struct trace *trace, const run_counts ends, int64_t *counts,
                        bool is_planning)
{
    const struct step *steps = trace_steps(trace);
    bool has_sites = !is_planning && needs_sites();
    int64_t times = ends[trace->step_count];
    struct tally tally = {0};

    for (unsigned i = 0; i < MIN(trace->counted_before, trace->step_count); i++)
        times += ends[i];
    for (unsigned i = 0; i < trace->step_count; times -= ends[i++]) {
        tally_step(&tally, &steps[i], times, ends[i], counts);
        if (has_sites && (times || ends[i])) {
            int64_t own[SIM_QUANTITIES] = {0};

            weigh(&steps[i], times, ends[i], own);
            add_to_site(&steps[i], own);
        }
    }
    add_tally(&tally, counts);
}

/* Adds up the steps outside the functions of --inside, for one run that ends at the step `end`. */
static void weigh_outside(const struct trace *trace, unsigned end, int64_t *counts)
{
    struct tally tally = {.uncounted = STEP_UNCOUNTED};

    for (unsigned i = 0; i < trace->step_count; i++) {
        /* A side exit takes back what the count of the whole run has already added. */
        int64_t times = (i <= end) - (end < trace->step_count && end >= trace->counted_before);

        tally_step(&tally, &trace_steps(trace)[i], times, i == end, counts);
    }
    add_tally(&tally, counts);
}

static int64_t cost_of(const int64_t *counts)
{
    int64_t cost = 0;

    for (unsigned i = 0; i < SIM_QUANTITIES; i++)
        cost += counts[i] * settings.weights[i];
    return cost;
}

int64_t count_cost_of(const struct step *steps, unsigned count)
{
    if (!count)
        return 0;

    int64_t counts[SIM_QUANTITIES] = {0};
    struct tally tally = {0};

    for (unsigned i = 0; i < count; i++)
        tally_step(&tally, &steps[i], 1, 0, counts);
    add_tally(&tally, counts);
    return cost_of(counts);
}

static void add_increment(struct increments *increments, size_t offset, int64_t amount)
{
    increments->items[increments->count].offset = (uint32_t)offset;
    increments->items[increments->count].amount = (int32_t)amount;
    increments->count += amount != 0;
}

static bool is_any_counted(const struct trace *trace)
{
    for (unsigned i = 0; i < trace->step_count; i++)
        if (!(trace_steps(trace)[i].flags & STEP_UNCOUNTED))
            return true;
    return false;
}

static void plan_outside(const struct trace *trace, unsigned step, struct increments *increments)
{
    int64_t counts[SIM_QUANTITIES] = {0};

    weigh_outside(trace, step, counts);
    for (unsigned i = 0; i < SIM_QUANTITIES; i++)
        if (counts[i] && wants(i, i))
            add_increment(increments, offsetof(struct thread, tools.outside) + i * sizeof(uint64_t),
                          counts[i]);
}

/* The instructions, counted or not, that such a run adds to the thread's work. */
static int64_t work_of(const struct trace *trace, unsigned step)
{
    if (step == trace->step_count)
        return step;
    return (int64_t)step + 1 - (step < trace->counted_before ? 0 : trace->step_count);
}

static void plan_inside(struct trace *trace, unsigned step, struct increments *increments)
{
    if (needs_counters(trace))
        add_increment(increments, cache_add_counter(trace, step), 1);
    if (counts_by_work || (!keeps_totals && !(settings.options & SIM_CALL_GRAPH)))
        return;
    /* Weighing would take a large program long, and find nothing to add. */
    if (needs_one_total() && !wants(SIM_INSTRUCTIONS, SIM_INSTRUCTIONS))
        return;

    int64_t counts[SIM_QUANTITIES] = {0};
    run_counts ends = {0};

    ends[step] = 1;
    weigh_trace(trace, ends, counts, true);
    add_increment(increments, offsetof(struct thread, tools.cost), cost_of(counts));
    for (unsigned i = 0; keeps_totals && i < SIM_QUANTITIES; i++)
        if (wants(i, i))
            add_increment(increments, offsetof(struct thread, tools.counts) + i * sizeof(uint64_t),
                          counts[i]);
}

void count_plan(struct trace *trace, unsigned step, struct increments *increments)
{
    increments->count = 0;
    if (counts_outside)
        plan_outside(trace, step, increments);
    if (is_any_counted(trace))
        plan_inside(trace, step, increments);
    if (probes.counts_work)
        add_increment(increments, offsetof(struct thread, turn.work), work_of(trace, step));
}

static void add_totals(struct thread *thread, const int64_t *counts)
{
    for (unsigned i = 0; i < SIM_QUANTITIES; i++)
        thread->tools.counts[i] += (uint64_t)counts[i];
}

static void add_now(struct thread *thread, const int64_t *counts)
{
    add_totals(thread, counts);
    if (settings.options & SIM_CALL_GRAPH)
        thread->tools.cost += (uint64_t)cost_of(counts);
}

/* For instructions that the caller adds to the counts itself. */
static void add_work(struct thread *thread, int64_t instructions)
{
    thread->turn.work += instructions;
    thread->tools.counted_work += instructions;
}

void count_leave_cache(struct thread *thread)
{
    if (counts_by_work && thread->is_in_cache)
        thread->tools.counts[SIM_INSTRUCTIONS] +=
            (uint64_t)(thread->turn.work - thread->tools.counted_work);
}

void count_side_exit(struct thread *thread, const struct trace *trace, unsigned step)
{
    int64_t counts[SIM_QUANTITIES] = {0};
    run_counts ends;

    for (unsigned i = 0; i <= trace->step_count; i++)
        ends[i] = i == step;
    add_work(thread, work_of(trace, step));
    weigh_trace(trace, ends, counts, false);
    add_now(thread, counts);
    if (counts_outside)
        weigh_outside(trace, step, (int64_t *)thread->tools.outside);
}

static void count_steps(struct thread *thread, const struct step *steps, unsigned count,
                        int64_t times)
{
    add_work(thread, times * count);
    if (counts_by_work) {
        thread->tools.counts[SIM_INSTRUCTIONS] += (uint64_t)(times * count);
        return;
    }

    int64_t counts[SIM_QUANTITIES] = {0};
    struct tally inside = {0}, outside = {.uncounted = STEP_UNCOUNTED};

    for (unsigned i = 0; i < count; i++) {
        tally_step(&inside, &steps[i], times, 0, counts);
        tally_step(&outside, &steps[i], times, 0, (int64_t *)thread->tools.outside);
    }
    add_tally(&inside, counts);
    add_tally(&outside, (int64_t *)thread->tools.outside);
    add_now(thread, counts);
    for (unsigned i = 0; i < count && needs_sites(); i++) {
        int64_t own[SIM_QUANTITIES] = {0};

        weigh(&steps[i], times, 0, own);
        add_to_site(&steps[i], own);
    }
}

void count_step(struct thread *thread, const struct step *step, int64_t times)
{
    count_steps(thread, step, 1, times);
}

void count_stopped(struct thread *thread, const struct trace *trace, unsigned step,
                   bool has_counted)
{
    if (has_counted)
        count_steps(thread, trace_steps(trace) + step, trace->step_count - step, -1);
    else
        count_steps(thread, trace_steps(trace), step, 1);
}

static void after_repeat(struct thread *thread, const struct step *step,
                         const struct repeat *repeat)
{
    if (step_type(step)->loads)
        count_amount(thread, step, SIM_LOADS, (int64_t)repeat->elements);
    if (step_type(step)->stores)
        count_amount(thread, step, SIM_STORES, (int64_t)repeat->elements);
    count_amount(thread, step, SIM_REP_BYTES, (int64_t)(repeat->elements * repeat->element_size));
}

void count_amount(struct thread *thread, const struct step *step, enum sim_quantity quantity,
                  int64_t amount)
{
    if (step->flags & STEP_UNCOUNTED) {
        thread->tools.outside[quantity] += (uint64_t)amount;
        return;
    }
    thread->tools.counts[quantity] += (uint64_t)amount;
    thread->tools.cost += (uint64_t)(amount * settings.weights[quantity]);
    if (settings.options & SIM_BY_SITE)
        sites_add_event(step, quantity, amount);
}

void count_without_site(struct thread *thread, const struct step *step, enum sim_quantity quantity,
                        int64_t amount)
{
    /* The step is often not in the host's cache, so it is read only if it can have the flag. */
    if (settings.options & SIM_INSIDE && step->flags & STEP_UNCOUNTED) {
        thread->tools.outside[quantity] += (uint64_t)amount;
        return;
    }
    thread->tools.counts[quantity] += (uint64_t)amount;
    if (settings.weights[quantity])
        callgraph_add(thread, amount * settings.weights[quantity]);
}

void count_events(struct thread *thread, const struct step *step, enum sim_quantity quantity,
                  int64_t amount)
{
    count_without_site(thread, step, quantity, amount);
    if (settings.options & SIM_BY_SITE && !(step->flags & STEP_UNCOUNTED))
        sites_add_event(step, quantity, amount);
}

/* Moves the thread's counters into its counts. */
static void collect(struct thread *thread)
{
    int64_t counts[SIM_QUANTITIES] = {0};
    run_counts ends;

    ASSERT(is_locked(&engine_lock));
    for (uint32_t first = 1; first < cache.counter_count; first++) {
        if (!thread->counters[first])
            continue;

        const struct trace *trace = &cache.traces[cache.counters[first].trace];
        for (unsigned i = 0; i <= trace->step_count; i++)
            ends[i] = 0;
        for (uint32_t i = trace->counters; i; i = cache.counters[i].next) {
            ends[cache.counters[i].step] += (int64_t)thread->counters[i];
            thread->counters[i] = 0;
        }
        if (!keeps_totals || needs_sites())
            weigh_trace(trace, ends, counts, false);
    }
    if (!keeps_totals)
        add_totals(thread, counts);
}

static void collect_all(void)
{
    FOR_THREADS (each)
        collect(each);
}

void count_keep_totals(uint64_t quantities)
{
    if (!quantities || (keeps_totals && !(quantities & ~settings.quantities)))
        return;
    cache_stop_threads();
    collect_all();
    keeps_totals = true;
    settings.quantities |= quantities;
    /* The program may read the counts of a stretch that lies between two samples. */
    settings.options &= ~SIM_SAMPLES_TIME;
    cache_empty();
}

void count_outside_too(void)
{
    cache_stop_threads();
    counts_outside = true;
    FOR_THREADS (each)
        memset(each->tools.outside, 0, sizeof(each->tools.outside));
    cache_empty();
}

static void read_name(const struct thread *thread, char name[32])
{
    char path[64];

    if (thread == arch_current_thread()) {
        SYSCALL(prctl, PR_GET_NAME, name);
        return;
    }
    put_text(put_number(put_text(path, "/proc/self/task/"), (uint64_t)thread->tid), "/comm");

    long fd = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;

    long length = SYSCALL(read, fd, name, 31);
    name[MAX(length, 1) - 1] = '\0';
    SYSCALL(close, fd);
}

/* Writes to the journal what the thread has counted since the last time. */
static void write_thread(struct thread *thread)
{
    uint64_t news[SIM_QUANTITIES];
    char name[32] = "";

    if (!thread->tid)
        return;
    collect(thread);
    for (unsigned i = 0; i < SIM_QUANTITIES; i++) {
        news[i] = thread->tools.counts[i] - thread->tools.written[i];
        thread->tools.written[i] = thread->tools.counts[i];
    }
    read_name(thread, name);
    journal_add((struct sim_record){.kind = SIM_THREAD,
                                    .pid = (uint32_t)thread->process->pid,
                                    .id = (uint32_t)thread->tid,
                                    .quantities = SIM_BIT(SIM_QUANTITIES) - 1},
                news, sizeof(news), name);
}

static void clear_counters(struct thread *thread)
{
    uint64_t start = (uint64_t)thread->counters, end = start + sizeof(thread->counters);

    memset(thread->counters, 0, page_up(start) - start);
    SYSCALL(madvise, page_up(start), page_up(end) - page_up(start), MADV_DONTNEED);
}

/* What has been counted so far is the parent's to write. */
static void after_fork(struct thread *survivor)
{
    FOR_THREADS (each)
        clear_counters(each);
    memcpy(survivor->tools.written, survivor->tools.counts, sizeof(survivor->tools.counts));
}

/* A child of vfork that was killed has not written its counts, and its counters must be all 0. */
static void end_thread(struct thread *thread)
{
    if (thread->birth.is_vfork_child)
        collect(thread);
}

static void plan(struct probes *wanted)
{
    keeps_totals |= (settings.options & SIM_INSIDE_ROWS) != 0;
    /* The heap's history is told in instructions. */
    keeps_totals |= (settings.options & SIM_HEAP_STACKS) != 0;
    counts_by_work = needs_one_total() && wanted->counts_work;
    /* With a log there are no hot traces to find, and one total costs less than many counters. */
    keeps_totals |= counts_by_work || (needs_one_total() && log_is_on());
    wanted->reports_repeats |= wants(SIM_LOADS, SIM_STORES) || wants(SIM_REP_BYTES, SIM_REP_BYTES);
}

const struct tool counts_tool = {
    .plan = plan,
    .after_repeat = after_repeat,
    .empty_cache = collect_all,
    .end_thread = end_thread,
    .after_fork = after_fork,
    .write_thread = write_thread,
};
