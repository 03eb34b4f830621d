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
    /*
     * A round's extra time is known only at its end, when the calls that it made have returned. So
     * each link of its chain gets its share when the next round passes there.
     */
    struct round owed;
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
    if (!__atomic_exchange_n(&has_program_begun, true, __ATOMIC_RELAXED))
        t->cycle_model->pipeline.costs.kernel_ticks = TICKS_NEW_PROGRAM;
    return t->cycle_model;
}

/* Where a cost arose. The address is that of the data, or CODE_MARK. */
struct origin {
    const struct step *step;
    uint64_t address;
    count_function *count;
};

static inline void count_at(struct thread *t, struct origin at, enum sim_quantity quantity,
                            uint64_t amount)
{
    at.count(t, at.step, quantity, (int64_t)amount);
    if (data_is_wanted())
        data_count(at.step, at.address, quantity, (int64_t)amount);
}

static inline void count_ticks(struct thread *t, struct origin at, enum sim_quantity part,
                               uint64_t ticks)
{
    uint64_t *leftover = &t->cycle_model->leftover_ticks[part - SIM_CYCLES_CORE];

    ticks += *leftover;
    *leftover = ticks % TICKS_PER_CYCLE;
    if (ticks >= TICKS_PER_CYCLE && wants(part, part))
        count_at(t, at, part, ticks / TICKS_PER_CYCLE);
}

/* Counts what the model has found since the last time, but for the core's own time. */
static void count_costs(struct thread *t, struct origin at)
{
    struct cycle_model *m = t->cycle_model;
    const struct costs costs = m->pipeline.costs;
    const uint64_t events[] = {costs.page_faults,     costs.peak_growth,    costs.l2_load_misses,
                               costs.l2_store_misses, costs.sharing_misses, costs.mispredictions};

    m->counted_until += costs.branch_ticks + costs.memory_ticks;
    m->pipeline.costs = (struct costs){0};
    count_ticks(t, at, SIM_CYCLES_BRANCH, costs.branch_ticks);
    count_ticks(t, at, SIM_CYCLES_MEMORY, costs.memory_ticks);
    count_ticks(t, at, SIM_CYCLES_KERNEL, costs.kernel_ticks);
    for (unsigned i = 0; i < ARRAY_SIZE(events); i++)
        if (events[i])
            count_at(t, at, SIM_PAGE_FAULTS + i, events[i]);
}

static void count_news(void *thread, const struct step *step, uint64_t address)
{
    count_costs(thread, (struct origin){step, address, count_events});
}

/* The core's own time since the last call. The other costs must have been counted. */
static uint64_t take_core_ticks(struct cycle_model *m)
{
    uint64_t ticks = pipeline_time(&m->pipeline) - m->counted_until;

    m->counted_until += ticks;
    return ticks;
}

/* For the hooks other than `read_log`. */
static void settle(struct thread *t, const struct step *step, uint64_t address)
{
    struct origin at = {step, address, count_amount};

    count_costs(t, at);
    count_ticks(t, at, SIM_CYCLES_CORE, take_core_ticks(t->cycle_model));
}

static bool has_site(const struct step *step)
{
    return settings.options & SIM_BY_SITE && !(step->flags & STEP_UNCOUNTED);
}

static void count_core_of_step(struct thread *t, const struct step *step, uint64_t ticks)
{
    count_ticks(t, (struct origin){step, CODE_MARK, count_without_site}, SIM_CYCLES_CORE, ticks);
    if (has_site(step))
        core_sites_add_step(step, ticks);
}

static const struct step *first_step_of(union trace_run run)
{
    return trace_steps(run_trace(run));
}

static void pay_next_link(struct thread *t)
{
    struct cycle_model *m = t->cycle_model;
    struct chain_link link = m->pipeline.loops.links[m->owed.first_link++];
    uint32_t ticks = MIN(link.ticks, m->owed.extra_ticks);

    m->owed.link_count--;
    m->owed.extra_ticks -= ticks;
    count_core_of_step(t, &cache.steps[link.step], ticks);
}

/* What is still owed goes to whatever step is counted next. */
static void forgive_links(struct cycle_model *m)
{
    m->counted_until -= m->owed.extra_ticks;
    m->owed = (struct round){0};
}

/* Pays the links that these runs have passed. */
static void pay_links_along(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    const struct cycle_model *m = t->cycle_model;

    for (; m->owed.link_count && words < end; words += run_word_count(run_at(words))) {
        uint32_t first = run_trace(run_at(words))->first_step;

        while (m->owed.link_count && m->pipeline.loops.links[m->owed.first_link].step - first <
                                         run_step_count(run_at(words)))
            pay_next_link(t);
    }
}

/* Returns the core's ticks that are left for the runs themselves. */
static uint64_t take_ticks_of_runs(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    struct cycle_model *m = t->cycle_model;
    uint64_t ticks = take_core_ticks(m);

    if (m->pipeline.spanning_round.extra_ticks) {
        while (m->owed.link_count)
            pay_next_link(t);
        ticks = ticks + m->owed.extra_ticks - m->pipeline.spanning_round.extra_ticks;
        m->owed = m->pipeline.spanning_round;
        m->pipeline.spanning_round.extra_ticks = 0;
    }
    pay_links_along(t, words, end);
    return ticks;
}

/* Replays runs that are all counted or all not, and of which no profile is made. */
static void replay_together(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    if (words == end)
        return;

    struct cycle_model *m = t->cycle_model;
    struct origin at = {first_step_of(run_at(words)), CODE_MARK, count_events};

    m->pipeline.tell = NULL;
    pipeline_replay(&m->pipeline, words, end);
    count_costs(t, at);
    count_ticks(t, at, SIM_CYCLES_CORE,
                settings.options & (SIM_INSIDE | SIM_CALL_GRAPH) ? take_ticks_of_runs(t, words, end)
                                                                 : take_core_ticks(m));
}

/* Only an inlined copy of a function of --inside makes a run that is counted in part. */
static bool is_counted_in_part(union trace_run run)
{
    const struct step *steps = first_step_of(run);

    if (!(settings.options & SIM_INSIDE) || settings.options & SIM_SECTIONS)
        return false;
    for (unsigned i = 1; i < run_step_count(run); i++)
        if ((steps[i].flags ^ steps->flags) & STEP_UNCOUNTED)
            return true;
    return false;
}

/* Replays one run, and gives each cost to its own step. */
static void replay_by_step(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    struct pipeline *p = &t->cycle_model->pipeline;
    union trace_run run = run_at(words);
    const struct step *first = first_step_of(run), *last = first + run_step_count(run) - 1;

    p->tell = count_news;
    p->context = t;
    pipeline_replay(p, words, end);

    uint64_t ticks = take_ticks_of_runs(t, words, end);

    if (is_counted_in_part(run)) {
        uint64_t shares[MAX_STEPS] = {0};

        core_share_out(ticks, first, last, shares);
        for (const struct step *step = first; step <= last; step++)
            count_core_of_step(t, step, shares[step - first]);
        return;
    }
    count_ticks(t, (struct origin){first, CODE_MARK, count_without_site}, SIM_CYCLES_CORE, ticks);
    if (has_site(first))
        core_sites_add_run(last, ticks);
}

static void replay(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    const uint64_t *waiting = words;

    while (words < end && settings.options & (SIM_INSIDE | SIM_BY_SITE | SIM_BY_DATA)) {
        union trace_run run = run_at(words);
        const uint64_t *next = words + run_word_count(run);
        const struct step *first = first_step_of(run), *before = first_step_of(run_at(waiting));
        bool is_by_step = has_site(first) || data_is_wanted() || is_counted_in_part(run);

        if (is_by_step || (first->flags ^ before->flags) & STEP_UNCOUNTED) {
            replay_together(t, waiting, words);
            waiting = words;
        }
        if (is_by_step) {
            replay_by_step(t, words, next);
            waiting = next;
        }
        words = next;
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

        size_t left = run_word_count(run_at(&entry->value));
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
    data_caches_catch_up(&model_of(t)->pipeline.caches, t);
    if (log_is_only_runs())
        replay(t, (const uint64_t *)start, (const uint64_t *)end);
    else
        replay_among_others(t, start, end);
}

static void stream(struct thread *t, const struct step *step, uint64_t address, bool is_store)
{
    pipeline_stream(&t->cycle_model->pipeline, address, is_store);
    if (data_is_wanted())
        settle(t, step, address);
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
    settle(t, step, CODE_MARK);
}

/* The flat cost is counted first, since a call such as exit never returns. */
static void before_call(const struct system_call *call, const struct step *step)
{
    if (!is_on)
        return;

    struct cycle_model *m = model_of(call->thread);

    pipeline_drain(&m->pipeline);
    m->pipeline.caches.contention.calls += !vdso_would_answer(call);
    forgive_links(m);
    settle(call->thread, step, CODE_MARK);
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
    count_costs(call->thread, (struct origin){step, CODE_MARK, count_amount});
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
    FOR_THREADS (each)
        if (each->cycle_model)
            each->cycle_model->owed.link_count = 0;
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
