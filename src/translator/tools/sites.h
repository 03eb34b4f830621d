/* All threads' counts for each instruction, called a site, and the calls for --inside. */
#pragma once

#include "translator/cache/code_cache.h"

/* Guards the sites. It is taken after engine_lock and callgraph_lock. */
extern struct lock profile_lock;

/* `counts` has the step's own amount of each quantity. */
void sites_add(const struct step *step, const int64_t *counts);
void sites_add_event(const struct step *step, enum sim_quantity quantity);
/* Writes all to the journal, and starts again from nothing. Needs engine_lock. */
void sites_write(void);
/* Starts again from nothing, in the child of a fork. */
void sites_clear(void);
