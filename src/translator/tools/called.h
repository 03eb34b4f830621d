/*
 * Counts the entries to the functions that hwcount names, each name in a quantity of its own. The
 * count is how often the function's first instruction ran, less how often the function itself
 * branched there. Both follow from the counts of traces, so translated code does no more work.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool called_tool;

static inline bool called_is_wanted(void)
{
    return settings.quantities & SIM_CALLED_BITS;
}

/*
 * Notes what a new trace's step has to do with those functions. `jump_target` is 0 unless it is a
 * direct branch other than a call. Needs engine_lock.
 */
void called_mark_step(const struct step *step, uint64_t jump_target);

/* Adds what the step comes to. It ran `times` times, and `branched` of them it went to its target.
 */
void called_weigh(const struct step *step, int64_t times, int64_t branched, int64_t *counts);

/* After sites_add(): takes a branch's share off the entry's site, so that no site is negative. */
void called_settle_sites(const struct step *step, const int64_t *counts);
