/*
 * The core's own time, by instruction, for a profile. It moves on at every run, so it is summed
 * here, and only given to the sites before they are written.
 */
#pragma once

#include "translator/cache/code_cache.h"

/* The ticks of a run that ended with this step. Its steps share them by their times to issue. */
void core_sites_add_run(const struct step *last, uint64_t ticks);
void core_sites_add_step(const struct step *step, uint64_t ticks);
/* Moves the sums to the sites. It needs engine_lock. */
void core_sites_flush(void);
/* For the child of a fork. */
void core_sites_clear(void);

/* Shares `ticks` among the steps from `first` to `last`, and adds each share to `shares`. */
void core_share_out(uint64_t ticks, const struct step *first, const struct step *last,
                    uint64_t *shares);
