#include "translator/tools/counts.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include "translator/cache/capacity.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/models.h"
#include "translator/tools/sites.h"
#include "translator/x86/log_writer.h"

static bool keeps_totals;

static bool needs_counters(void)
{
    return !keeps_totals || settings.options & (SIM_BY_SITE | SIM_INSIDE);
}

bool count_needs_repeats(void)
{
    return wants(SIM_LOADS, SIM_STORES) || models_need_data();
}

/* What a run of steps adds up to. It is kept so that adding a step takes next to no branch. */
struct tally {
    int64_t by_kind[KIND_RETURN + 2], taken, loads, stores;
};

static void add_arithmetic(const struct form *form, int64_t times, int64_t *counts)
{
    counts[form->arithmetic] += times;
    counts[SIM_FMA] += form->traits & TRAIT_FMA ? times : 0;
    if (form->arithmetic == SIM_SCALAR_SINGLE || form->arithmetic == SIM_PACKED_SINGLE)
        counts[SIM_SINGLE_OPS] += times * form->operations;
    else if (form->arithmetic != SIM_X87)
        counts[SIM_DOUBLE_OPS] += times * form->operations;
}

/* The step ran `times` times, and of those it left the trace `left` times. */
static inline void tally_step(struct tally *tally, const struct step *step, int64_t times,
                              int64_t left, int64_t *counts)
{
    const struct form *form = &forms[step->form];
    int64_t accesses = step->flags & STEP_REPEATED ? 0 : times;

    if (step->flags & STEP_UNCOUNTED)
        return;
    counts[SIM_INSTRUCTIONS] += times;
    tally->by_kind[MIN(form->kind, KIND_RETURN + 1)] += times;
    tally->taken += step->flags & STEP_TAKEN ? times - left : left;
    tally->loads += accesses * !!(form->traits & TRAIT_LOADS);
    tally->stores += accesses * !!(form->traits & TRAIT_STORES);
    if (form->operations)
        add_arithmetic(form, times, counts);
}

static void add_tally(const struct tally *tally, int64_t *counts)
{
    const int64_t *of = tally->by_kind;
    int64_t conditional = of[KIND_CONDITIONAL] + of[KIND_LOOP];
    int64_t jumps = of[KIND_JUMP] + of[KIND_INDIRECT_JUMP];
    int64_t calls = of[KIND_CALL] + of[KIND_INDIRECT_CALL];

    counts[SIM_BRANCHES] += conditional + jumps + calls + of[KIND_RETURN];
    counts[SIM_CONDITIONAL] += conditional;
    counts[SIM_TAKEN] += tally->taken;
    counts[SIM_NOT_TAKEN] += conditional - tally->taken;
    counts[SIM_JUMPS] += jumps;
    counts[SIM_CALLS] += calls;
    counts[SIM_RETURNS] += of[KIND_RETURN];
    counts[SIM_INDIRECT] += of[KIND_INDIRECT_JUMP] + of[KIND_INDIRECT_CALL];
    counts[SIM_LOADS] += tally->loads;
    counts[SIM_STORES] += tally->stores;
}

static void weigh(const struct step *step, int64_t times, int64_t left, int64_t *counts)
{
    struct tally tally = {0};

    tally_step(&tally, step, times, left, counts);
    add_tally(&tally, counts);
}

/* How often each step left by its side exit, and in the last place, how often the path counted. */
typedef int64_t path_counts[MAX_STEPS + 1];

/*
 * Adds up the quantities, and unless it is only `planning`, tells the sites. Where the whole path
 * is counted before a side exit, a run that leaves there takes the rest of the path back.
 */
static void weigh_trace(const struct trace *trace, const path_counts ends, int64_t *counts,
                        bool is_planning)
{
    const struct step *steps = trace_steps(trace);
    bool has_sites = !is_planning && settings.options & (SIM_BY_SITE | SIM_INSIDE);
    int64_t times = ends[trace->step_count];
    struct tally tally = {0};

    for (unsigned i = 0; i < MIN(trace->counted_before, trace->step_count); i++)
        times += ends[i];
    for (unsigned i = 0; i < trace->step_count; times -= ends[i++]) {
        tally_step(&tally, &steps[i], times, ends[i], counts);
        if (has_sites && (times || ends[i])) {
            int64_t own[SIM_QUANTITIES] = {0};

            weigh(&steps[i], times, ends[i], own);
            sites_add(&steps[i], own);
        }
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

void count_plan(struct trace *trace, unsigned step, struct increments *increments)
{
    increments->count = 0;
    if (!is_any_counted(trace))
        return;
    if (needs_counters())
        add_increment(increments, cache_add_counter(trace, step), 1);
    if (!keeps_totals && !(settings.options & SIM_CALL_GRAPH))
        return;

    int64_t counts[SIM_QUANTITIES] = {0};
    path_counts ends = {0};

    ends[step] = 1;
    weigh_trace(trace, ends, counts, true);
    add_increment(increments, offsetof(struct thread, cost), cost_of(counts));
    for (unsigned i = 0; keeps_totals && i < SIM_QUANTITIES; i++)
        if (wants(i, i))
            add_increment(increments, offsetof(struct thread, counts) + i * sizeof(uint64_t),
                          counts[i]);
}

void count_keep_totals(uint64_t quantities)
{
    if (!quantities || (keeps_totals && !(quantities & ~settings.quantities)))
        return;
    cache_empty();
    keeps_totals = true;
    settings.quantities |= quantities;
    models_prepare();
}

static void add_totals(struct thread *thread, const int64_t *counts)
{
    for (unsigned i = 0; i < SIM_QUANTITIES; i++)
        thread->counts[i] += (uint64_t)counts[i];
}

static void add_now(struct thread *thread, const int64_t *counts)
{
    add_totals(thread, counts);
    if (settings.options & SIM_CALL_GRAPH)
        thread->cost += (uint64_t)cost_of(counts);
}

void count_side_exit(struct thread *thread, const struct trace *trace, unsigned step)
{
    int64_t counts[SIM_QUANTITIES] = {0};
    path_counts ends;

    for (unsigned i = 0; i <= trace->step_count; i++)
        ends[i] = i == step;
    weigh_trace(trace, ends, counts, false);
    add_now(thread, counts);
}

void count_step(struct thread *thread, const struct step *step, int64_t times)
{
    int64_t counts[SIM_QUANTITIES] = {0};

    weigh(step, times, 0, counts);
    sites_add(step, counts);
    add_now(thread, counts);
}

void count_stopped(struct thread *thread, const struct trace *trace, unsigned step,
                   bool has_counted)
{
    for (unsigned i = has_counted ? step : 0; i < (has_counted ? trace->step_count : step); i++)
        count_step(thread, &trace_steps(trace)[i], has_counted ? -1 : 1);
}

void count_repeats(struct thread *thread, const struct trace *trace)
{
    const struct step *step = &trace_steps(trace)[trace->step_count - 1];
    uint16_t traits = forms[step->form].traits;
    uint64_t elements = thread->repeats - thread->regs[RCX];
    int64_t counts[SIM_QUANTITIES] = {0};

    if (step->flags & STEP_SHORT_COUNT)
        elements = (uint32_t)elements;
    if (!(step->flags & STEP_UNCOUNTED)) {
        counts[SIM_LOADS] = traits & TRAIT_LOADS ? (int64_t)elements : 0;
        counts[SIM_STORES] = traits & TRAIT_STORES ? (int64_t)elements : 0;
        sites_add(step, counts);
        add_now(thread, counts);
    }
    models_repeat(thread, step, elements);
}

void count_event(struct thread *thread, const struct step *step, enum sim_quantity quantity)
{
    if (step->flags & STEP_UNCOUNTED)
        return;
    thread->counts[quantity]++;
    if (settings.options & SIM_BY_SITE)
        sites_add_event(step, quantity);
    if (settings.weights[quantity])
        callgraph_add(thread, settings.weights[quantity]);
}

void count_collect(struct thread *thread)
{
    int64_t counts[SIM_QUANTITIES] = {0};
    path_counts ends;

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
        weigh_trace(trace, ends, counts, false);
    }
    if (!keeps_totals)
        add_totals(thread, counts);
}

void count_collect_all(void)
{
    FOR_THREADS (each)
        count_collect(each);
}

static void read_name(const struct thread *thread, char name[32])
{
    char path[64];

    if (thread == thread_self()) {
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

void count_write(struct thread *thread)
{
    uint64_t news[SIM_QUANTITIES];
    char name[32] = "";

    if (!thread->tid)
        return;
    count_collect(thread);
    callgraph_settle(thread);
    for (unsigned i = 0; i < SIM_QUANTITIES; i++) {
        news[i] = thread->counts[i] - thread->written[i];
        thread->written[i] = thread->counts[i];
    }
    read_name(thread, name);
    journal_add((struct sim_record){.kind = SIM_THREAD,
                                    .pid = (uint32_t)thread->process->pid,
                                    .id = (uint32_t)thread->tid,
                                    .quantities = SIM_BIT(SIM_QUANTITIES) - 1},
                news, sizeof(news), name);
}
