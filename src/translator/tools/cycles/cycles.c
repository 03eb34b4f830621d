#include "translator/tools/cycles/cycles.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/tools/counts.h"
#include "translator/tools/cycles/core_sites.h"
#include "translator/tools/cycles/kernel.h"
#include "translator/tools/cycles/page_use.h"
#include "translator/tools/cycles/pipeline.h"
#include "translator/tools/cycles/resident.h"
#include "translator/tools/heap/data.h"
#include "translator/tools/system_calls.h"

enum { PARTS = SIM_CYCLES_KERNEL - SIM_CYCLES_CORE + 1 };

struct cycle_model {
    uint64_t counted_until;         /* on the pipeline's clock */
    uint64_t leftover_ticks[PARTS]; /* of each part, less than a cycle */
    uint64_t address;               /* with --by data: of the last access, or CODE_MARK */
    struct pipeline pipeline;
};

/* Either count_events() or count_amount(), as the hook demands. */
typedef void count_function(struct thread *t, const struct step *step, enum sim_quantity quantity,
                            int64_t amount);

static bool is_on, has_planned, has_program_begun;

static void plan(struct probes *wanted)
{
    bool is_wanted = settings.quantities & SIM_CYCLE_MODEL_BITS;

    /* The library can ask for these events when the program has long been running. */
    if (has_planned && is_wanted && !is_on)
        resident_pages_adopt();
    has_planned = true;
    is_on = is_wanted;
    wanted->logs_runs |= is_on;
    wanted->reports_repeats |= is_on;
}

static struct cycle_model *model_of(struct thread *t)
{
    if (t->cycle_model)
        return t->cycle_model;
    while (!(t->cycle_model = memory_map(sizeof(struct cycle_model))))
        memory_use_reserve();
    SYSCALL(madvise, t->cycle_model, sizeof(struct cycle_model), MADV_NOHUGEPAGE);
    if (!__atomic_exchange_n(&has_program_begun, true, __ATOMIC_RELAXED)) {
        t->cycle_model->pipeline.costs.kernel_ticks = TICKS_NEW_PROGRAM;
        t->cycle_model->pipeline.has_news = true;
    }
    return t->cycle_model;
}

static inline void count_at_address(struct thread *t, const struct step *step,
                                    enum sim_quantity quantity, int64_t amount,
                                    count_function *count)
{
    count(t, step, quantity, amount);
    if (data_is_wanted())
        data_count(step, t->cycle_model->address, quantity, amount);
}

static inline void count_ticks(struct thread *t, const struct step *step, enum sim_quantity part,
                               uint64_t ticks, count_function *count)
{
    uint64_t *leftover = &t->cycle_model->leftover_ticks[part - SIM_CYCLES_CORE];

    ticks += *leftover;
    *leftover = ticks % TICKS_PER_CYCLE;
    if (ticks >= TICKS_PER_CYCLE && wants(part, part))
        count_at_address(t, step, part, (int64_t)(ticks / TICKS_PER_CYCLE), count);
}

/* Counts what the model has found since the last time, but for the core's own time. */
static void count_costs(struct thread *t, const struct step *step, count_function *count)
{
    struct cycle_model *m = t->cycle_model;
    const struct costs costs = m->pipeline.costs;
    const uint64_t events[] = {costs.page_faults,     costs.peak_growth,    costs.l2_load_misses,
                               costs.l2_store_misses, costs.sharing_misses, costs.mispredictions};

    m->counted_until += costs.branch_ticks + costs.memory_ticks;
    m->pipeline.costs = (struct costs){0};
    m->pipeline.has_news = false;
    count_ticks(t, step, SIM_CYCLES_BRANCH, costs.branch_ticks, count);
    count_ticks(t, step, SIM_CYCLES_MEMORY, costs.memory_ticks, count);
    count_ticks(t, step, SIM_CYCLES_KERNEL, costs.kernel_ticks, count);
    for (unsigned i = 0; i < ARRAY_SIZE(events); i++)
        if (events[i])
            count_at_address(t, step, SIM_PAGE_FAULTS + i, (int64_t)events[i], count);
}

static void count_core(struct thread *t, const struct step *step, count_function *count)
{
    struct cycle_model *m = t->cycle_model;
    uint64_t ticks = m->pipeline.clocks.finished - m->counted_until;

    m->counted_until += ticks;
    count_ticks(t, step, SIM_CYCLES_CORE, ticks, count);
}

static void settle(struct thread *t, const struct step *step, count_function *count)
{
    if (t->cycle_model->pipeline.has_news)
        count_costs(t, step, count);
    count_core(t, step, count);
}

static const struct step *first_step_of(struct trace_run run)
{
    return &cache.steps[operations_first_step(run.first)];
}

static void replay_by_step(struct thread *t, const uint64_t *words)
{
    struct trace_run run = trace_run_of(*words++);

    for (unsigned i = 0; i < run.operation_count; i++) {
        const struct operation *op = &operations[run.first + i];
        bool is_turned = run.is_turned && i + 1 == run.operation_count;
        const uint64_t *value = words;

        words = pipeline_replay_one(&t->cycle_model->pipeline, op, is_turned, words);
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the operation has taken it */
        t->cycle_model->address =
            op->kind < OPERATION_INDIRECT && words > value ? *value : CODE_MARK;
        settle(t, first_step_of(run) + op->step, count_events);
    }
}

static void count_news(void *thread, struct trace_run run, const struct operation *op)
{
    count_costs(thread, first_step_of(run) + op->step, count_events);
}

/* Only an inlined copy of a function of --inside makes a trace that is counted in part. */
static bool is_counted_in_part(struct trace_run run)
{
    const struct step *steps = first_step_of(run);
    unsigned last = run.operation_count ? operations[run.first + run.operation_count - 1].step : 0;

    for (unsigned i = 1; i <= last; i++)
        if ((steps[i].flags ^ steps->flags) & STEP_UNCOUNTED)
            return true;
    return false;
}

/* Replays runs that are all counted or all not. */
static void replay_together(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    if (words == end)
        return;

    const struct step *step = first_step_of(trace_run_of(*words));
    struct pipeline *p = &t->cycle_model->pipeline;

    if (settings.options & SIM_BY_SITE && !(step->flags & STEP_UNCOUNTED)) {
        pipeline_replay_by_operation(p, words, end, core_sites_ticks(), count_news, t);
        count_core(t, step, count_without_site);
    } else {
        pipeline_replay(p, words, end);
        settle(t, step, count_events);
    }
}

static void replay(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    const uint64_t *waiting = words;

    while (words < end && settings.options & (SIM_INSIDE | SIM_BY_DATA)) {
        struct trace_run run = trace_run_of(*words);
        bool is_by_step = data_is_wanted() || is_counted_in_part(run);
        const struct step *before = first_step_of(trace_run_of(*waiting));

        if (is_by_step || (first_step_of(run)->flags ^ before->flags) & STEP_UNCOUNTED) {
            replay_together(t, waiting, words);
            waiting = words;
        }
        if (is_by_step) {
            replay_by_step(t, words);
            waiting += 1 + run.value_count;
        }
        words += 1 + run.value_count;
    }
    replay_together(t, waiting, end);
}

/* Picks the runs out from the entries of other tools. The last one's values can lie past `end`. */
static void replay_among_others(struct thread *t, const struct entry *entry,
                                const struct entry *end)
{
    uint64_t words[4 * MAX_STEPS];
    size_t count = 0;

    for (; entry < end; entry++) {
        if (!entry_begins_run(entry->info))
            continue;

        size_t left = 1U + trace_run_of(entry->value).value_count;
        if (count + left > ARRAY_SIZE(words)) {
            replay(t, words, words + count);
            count = 0;
        }
        for (const struct entry *each = entry; left; each++)
            if (entry_kind(each->info) == ENTRY_RUN) {
                words[count++] = each->value;
                left--;
            }
    }
    replay(t, words, words + count);
}

static void read_log(struct thread *t, const struct entry *start, const struct entry *end)
{
    if (!is_on)
        return;
    model_of(t)->pipeline.sharer_bit = sharing_bit_of(t);
    data_caches_notice_releases(&t->cycle_model->pipeline.caches);
    if (log_is_only_runs())
        replay(t, (const uint64_t *)start, (const uint64_t *)end);
    else
        replay_among_others(t, start, end);
}

static void stream(struct thread *t, const struct step *step, uint64_t address, bool is_store)
{
    pipeline_stream(&t->cycle_model->pipeline, address, is_store);
    t->cycle_model->address = address;
    if (data_is_wanted())
        settle(t, step, count_amount);
}

static void after_repeat(struct thread *t, const struct step *step, const struct repeat *repeat)
{
    if (!is_on)
        return;

    struct pipeline *p = &model_of(t)->pipeline;
    uint64_t size = repeat->elements * repeat->element_size;
    uint64_t line_ticks = TICKS_REP_LINE;

    if (!step_type(step)->stores)
        line_ticks = MIN(size, LINE_SIZE) / repeat->element_size * TICKS_REP_COMPARE;
    for (uint64_t left = size; left; left -= MIN(left, LINE_SIZE)) {
        for (unsigned i = 0; i < repeat->operand_count; i++)
            stream(t, step, repeat->operands[i].next + (repeat->is_downward ? left : -left),
                   repeat->operands[i].is_store);
        pipeline_delay(p, line_ticks);
    }
    /* The end can lie in one more line, and so in one more page. */
    for (unsigned i = 0; size && i < repeat->operand_count; i++)
        stream(t, step, repeat->operands[i].next + (repeat->is_downward ? LINE_SIZE / 8 : -1),
               repeat->operands[i].is_store);
    settle(t, step, count_amount);
}

/* The flat cost is counted first, since a call such as exit never returns. */
static void before_call(const struct system_call *call, const struct step *step)
{
    if (!is_on)
        return;
    pipeline_drain(&model_of(call->thread)->pipeline);
    settle(call->thread, step, count_amount);
    system_call_count(call, step, SIM_CYCLES_KERNEL, kernel_flat_cycles(call));
}

static void note_written(const struct system_call *call, uint64_t address, uint64_t size)
{
    struct pipeline *p = &call->thread->cycle_model->pipeline;

    data_caches_kernel_writes(&p->caches, address, address + size, &p->costs);
}

static void after_call(const struct system_call *call, const struct step *step)
{
    if (!is_on)
        return;

    struct costs *costs = &model_of(call->thread)->pipeline.costs;
    if (call->result == CALL_NOT_MADE)
        system_call_count(call, step, SIM_CYCLES_KERNEL, -kernel_flat_cycles(call));
    if (is_error(call->result))
        return;
    system_call_count(call, step, SIM_CYCLES_KERNEL, kernel_further_cycles(call));
    kernel_follow_call(call, costs);
    call_visit_written(call, note_written);
    count_costs(call->thread, step, count_amount);
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    (void)parent;
    /* The model of an earlier thread is emptied, and used again. */
    if (child->cycle_model)
        SYSCALL(madvise, child->cycle_model, sizeof(struct cycle_model), MADV_DONTNEED);
}

static void after_fork(struct thread *survivor)
{
    (void)survivor;
    page_use_after_fork();
    core_sites_clear();
}

static void empty_cache(void)
{
    core_sites_flush();
    operations_clear();
}

const struct tool cycles_tool = {
    .lock = &page_use_lock,
    .plan = plan,
    .read_log = read_log,
    .after_repeat = after_repeat,
    .before_call = before_call,
    .after_call = after_call,
    .empty_cache = empty_cache,
    .write_process = core_sites_flush,
    .start_thread = start_thread,
    .after_fork = after_fork,
};
