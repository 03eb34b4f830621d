/*
 * The counts of each instruction, which is called a site, added up over all threads; and how often
 * each function of --inside was entered.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool sites_tool;

/* `counts` has the step's own amount of each quantity. */
void sites_add(const struct step *step, const int64_t *counts);
void sites_add_event(const struct step *step, enum sim_quantity quantity, int64_t amount);
