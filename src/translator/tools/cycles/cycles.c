#include "translator/tools/cycles/cycles.h"

#include <linux/futex.h>
#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/tools/cycles/attribution.h"
#include "translator/tools/cycles/core_sites.h"
#include "translator/tools/cycles/kernel.h"
#include "translator/tools/cycles/page_use.h"
#include "translator/tools/cycles/resident.h"
#include "translator/tools/heap/data.h"
#include "translator/tools/system_calls.h"

static bool is_on, has_planned, has_program_begun;

static void plan(struct probes *wanted)
{
    bool is_wanted = settings.quantities & SIM_CYCLE_MODEL_BITS;

    if (is_wanted)
        data_caches_start();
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
    t->cycle_model = memory_map_or_end(sizeof(struct cycle_model));
    SYSCALL(madvise, t->cycle_model, sizeof(struct cycle_model), MADV_NOHUGEPAGE);
    if (!__atomic_exchange_n(&has_program_begun, true, __ATOMIC_RELAXED))
        t->cycle_model->pipeline.costs.kernel_ticks = TICKS_NEW_PROGRAM;
    return t->cycle_model;
}

/* Picks the runs out from the entries of other tools. The last one's values can lie past `end`. */
static void replay_among_others(struct thread *t, const struct entry *entry,
                                const struct entry *end)
{
    uint64_t words[4 * MAX_STEPS];
    size_t count = 0;

    for (; entry < end; entry++) {
        if (!entry_is(entry->info, ENTRY_RUN, RUN_START))
            continue;

        size_t left = run_word_count(run_at(&entry->value));
        if (count + left > ARRAY_SIZE(words)) {
            attribution_replay(t, words, words + count);
            count = 0;
        }
        for (const struct entry *each = entry; left; each++)
            if (entry_kind(each->info) == ENTRY_RUN) {
                words[count++] = each->value;
                left--;
            }
    }
    attribution_replay(t, words, words + count);
}

static void read_log(struct thread *t, const struct entry *start, const struct entry *end)
{
    if (!is_on)
        return;
    data_caches_catch_up(&model_of(t)->pipeline.caches, t);
    if (log_is_only_runs())
        attribution_replay(t, (const uint64_t *)start, (const uint64_t *)end);
    else
        replay_among_others(t, start, end);
}

static void stream(struct thread *t, const struct step *step, uint64_t address, bool is_store)
{
    pipeline_stream(&t->cycle_model->pipeline, address, is_store);
    if (data_is_wanted())
        attribution_settle(t, step, address);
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
    attribution_settle(t, step, CODE_MARK);
}

/* The flat cost is counted first, since a call such as exit never returns. */
static void before_call(const struct system_call *call, const struct step *step)
{
    if (!is_on)
        return;

    struct cycle_model *m = model_of(call->thread);

    pipeline_drain(&m->pipeline);
    if (!vdso_would_answer(call))
        contention_call(&m->pipeline.caches.contention,
                        call->number == SYS_futex ? call->arguments[0] : 0,
                        (call->arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAKE);
    attribution_forgive_links(m);
    attribution_settle(call->thread, step, CODE_MARK);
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
    attribution_settle_costs(call->thread, step);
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
    /* The child may do other work than the samples have seen, and end before the next. */
    if (survivor->cycle_model)
        survivor->cycle_model->sampler = (struct sampler){0};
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
