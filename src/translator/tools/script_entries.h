/* Knows where the generated functions of a script begin that --inside names. */
#pragma once

#include "sys/sim_protocol.h"
#include "translator/cache/mappings.h"

/* Asks hwcount about the lines that the runtime's map has gained. Needs engine_lock. */
void script_entries_update(void (*ask)(struct file *map, uint64_t from));

/* Returns the range of one byte at such an entry, or NULL. It holds until the next call. */
const struct sim_range *script_entry_at(uint64_t pc);
