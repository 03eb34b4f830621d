/*
 * Counts what the pipeline has found. For a profile, and for --inside, it replays the runs one by
 * one, and gives each cost to the instruction that caused it.
 */
#pragma once

#include "translator/tools/cycles/sampling.h"
#include "translator/tools/tool.h"

enum { PARTS = SIM_CYCLES_KERNEL - SIM_CYCLES_CORE + 1 };

struct cycle_model {
    uint64_t counted_until;         /* on the pipeline's clock */
    uint64_t leftover_ticks[PARTS]; /* of each part, less than a cycle */
    /*
     * A round's extra time is known only at its end, when the calls that it made have returned. So
     * each link of its chain gets its share when the next round passes there.
     */
    struct round owed;
    struct sampler sampler;
    struct pipeline pipeline;
};

/* For the hook `read_log`: replays whole runs, and counts their costs. */
void attribution_replay(struct thread *t, const uint64_t *words, const uint64_t *end);

/*
 * For the other hooks: counts at `step` what has arisen since the last time. The address is that of
 * the data, or CODE_MARK. The second leaves the core's own time for later.
 */
void attribution_settle(struct thread *t, const struct step *step, uint64_t address);
void attribution_settle_costs(struct thread *t, const struct step *step);

/* What is still owed goes to whatever step is counted next. */
void attribution_forgive_links(struct cycle_model *m);
