/*
 * For --by data: gives each miss to what lies at its address. That is a block of the heap, a
 * variable, a stack, or a mapping that the program made itself.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool data_tool;

static inline bool data_is_wanted(void)
{
    return settings.options & SIM_BY_DATA;
}

/* Notes a module's variables, which are among the ranges. Needs ledger_lock(). */
void data_add_variables(uint16_t module, const struct sim_range *ranges, size_t count);

/* For an event that a model has counted. An address with CODE_MARK stands for a fetch of code. */
void data_count(const struct step *step, uint64_t address, enum sim_quantity quantity,
                int64_t amount);
