/* Finds what can make a finished run's counts incomplete or unsure, and says so. */
#pragma once

#include "run/session.h"

/* Returns no reason if counting did start. */
struct reason why_never_started(const struct session *session);

/* Warns of descendants that still run after the command. */
void warn_about_survivors(const struct session *session, string_vec *warnings);

/*
 * Warns if the kernel stopped counting at a setuid program, and refuses the counts if at the first.
 */
void warn_about_coverage(const struct session *session, struct open_counters *counters,
                         string_vec *warnings);

/* Warns of estimates that rest on too little running time. */
void warn_about_estimates(struct arena *arena, struct result *result);
