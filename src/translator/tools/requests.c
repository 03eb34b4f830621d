#include "translator/tools/requests.h"

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/tools/counts.h"
#include "translator/tools/sections.h"

/*
 * A thread's place in the family tree of threads. It is made once the program has asked for counts,
 * and outlives the thread, because an event set can include the threads that were started later.
 */
struct lineage {
    struct lineage *older, *parent;
    uint64_t birth;
    const struct thread *thread;     /* while it runs */
    uint64_t counts[SIM_QUANTITIES]; /* once it has ended */
};

static struct lineage *youngest;
static uint64_t of_ended_threads[SIM_QUANTITIES];

static uint64_t moment_now(void)
{
    return youngest ? youngest->birth + 1 : 1;
}

static struct lineage *add_lineage(const struct thread *thread, struct lineage *parent)
{
    struct lineage *lineage = memory_keep(sizeof(*lineage));

    *lineage = (struct lineage){youngest, parent, moment_now(), .thread = thread};
    return youngest = lineage;
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    if (parent->tools.lineage && child->process == parent->process)
        child->tools.lineage = add_lineage(child, parent->tools.lineage);
}

static void add_counts(uint64_t *sum, const uint64_t *counts)
{
    for (unsigned i = 0; i < SIM_QUANTITIES; i++)
        sum[i] += __atomic_load_n(&counts[i], __ATOMIC_RELAXED);
}

static void end_thread(struct thread *thread)
{
    if (!thread->birth.is_vfork_child)
        add_counts(of_ended_threads, thread->tools.counts);
    if (!thread->tools.lineage)
        return;
    memcpy(thread->tools.lineage->counts, thread->tools.counts, sizeof(thread->tools.counts));
    thread->tools.lineage->thread = NULL;
}

static void add_descendants(const struct thread *t, uint64_t moment, uint64_t *sum)
{
    for (const struct lineage *each = youngest; each && each->birth >= moment; each = each->older) {
        const struct lineage *ancestor = each;

        while (ancestor && ancestor->birth >= moment)
            ancestor = ancestor->parent;
        if (ancestor && ancestor == t->tools.lineage)
            add_counts(sum, each->thread ? each->thread->tools.counts : each->counts);
    }
}

static void add_others(const struct thread *t, uint64_t moment, uint64_t *sum)
{
    lock(&engine_lock);
    if (moment == SIM_ALL_THREADS) {
        add_counts(sum, of_ended_threads);
        FOR_THREADS (each)
            if (each != t && each->process == t->process)
                add_counts(sum, each->tools.counts);
    } else {
        add_descendants(t, moment, sum);
    }
    unlock(&engine_lock);
}

static uint64_t watch(struct thread *t, uint64_t quantities)
{
    lock(&engine_lock);
    count_keep_totals(quantities & (SIM_BIT(SIM_QUANTITIES) - 1));
    if (!t->tools.lineage)
        t->tools.lineage = add_lineage(t, NULL);

    uint64_t moment = moment_now();
    unlock(&engine_lock);
    return moment;
}

void requests_answer(struct thread *t)
{
    uint64_t words[3], counts[SIM_QUANTITIES];

    if (!user_read(words, arch_request_address(t), sizeof(words)))
        return;

    sections_answer(t, words[0], words[1]);

    uint32_t request = (uint32_t)words[0];
    size_t room = words[0] >> 32 ? words[0] >> 32 : SIM_FIRST_QUANTITIES;

    if (request == SIM_WATCH)
        arch_answer_request(t, watch(t, words[1]));
    if (request == SIM_KNOWS_HEAP)
        arch_answer_request(t, (settings.options & SIM_FOLLOWS_HEAP) != 0);
    if (request != SIM_READ)
        return;
    memcpy(counts, t->tools.counts, sizeof(counts));
    if (words[2])
        add_others(t, words[2], counts);
    if (user_write(words[1], counts, MIN(room, SIM_QUANTITIES) * sizeof(*counts)))
        arch_answer_request(t, 1);
}

const struct tool requests_tool = {.start_thread = start_thread, .end_thread = end_thread};
