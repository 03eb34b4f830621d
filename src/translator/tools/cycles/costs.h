/* What the parts of the model have found, and has yet to be counted. */
#pragma once

#include <stdint.h>

#include "core_table.h"

struct costs {
    uint64_t branch_ticks, memory_ticks, kernel_ticks;
    uint64_t page_faults, peak_growth;
    uint64_t l2_load_misses, l2_store_misses, sharing_misses, mispredictions;
};
