/* The last level of cache, which all threads share, and which holds both code and data. */
#pragma once

#include "translator/tools/log.h"

/* It must be held for last_level_misses(). */
extern struct lock last_level_lock;

void last_level_start(void);
/* Has the host fetch what last_level_misses() will need for this access. */
void last_level_prepare(const struct entry *access);
/* An access that spans lines misses at most once. */
bool last_level_misses(const struct entry *access);
