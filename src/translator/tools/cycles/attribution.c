#include "translator/tools/cycles/attribution.h"

#include "translator/tools/counts.h"
#include "translator/tools/cycles/core_sites.h"
#include "translator/tools/heap/data.h"

/* Either count_events() or count_amount(), as the hook demands. */
typedef void count_function(struct thread *t, const struct step *step, enum sim_quantity quantity,
                            int64_t amount);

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

void attribution_settle_costs(struct thread *t, const struct step *step)
{
    count_costs(t, (struct origin){step, CODE_MARK, count_amount});
}

void attribution_settle(struct thread *t, const struct step *step, uint64_t address)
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

static const struct step *first_step_of(struct trace_run run)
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

void attribution_forgive_links(struct cycle_model *m)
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
    if (settings.options & SIM_SAMPLES_TIME)
        m->counted_until -= (uint64_t)sampler_replay(&m->sampler, &m->pipeline, words, end);
    else
        pipeline_replay(&m->pipeline, words, end);
    count_costs(t, at);
    count_ticks(t, at, SIM_CYCLES_CORE,
                settings.options & (SIM_INSIDE | SIM_CALL_GRAPH) ? take_ticks_of_runs(t, words, end)
                                                                 : take_core_ticks(m));
}

/* Only an inlined copy of a function of --inside makes a run that is counted in part. */
static bool is_counted_in_part(struct trace_run run)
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
    struct trace_run run = run_at(words);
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

void attribution_replay(struct thread *t, const uint64_t *words, const uint64_t *end)
{
    const uint64_t *waiting = words;

    while (words < end && settings.options & (SIM_INSIDE | SIM_BY_SITE | SIM_BY_DATA)) {
        struct trace_run run = run_at(words);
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
