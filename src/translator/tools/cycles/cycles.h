/*
 * The tool behind sim-cycles, and behind the counts of pages and of second-level misses. It replays
 * each run of a trace on a model of one core, whose numbers are in eventdb/core.txt.
 *
 *   operations       what a trace's instructions come down to, worked out when it is translated
 *   runs             what the log says of each run
 *   pipeline         the time that the runs take, which the next four add to
 *   loops            chains of dependence round a loop
 *   front_end        the branch predictor, and the cache of code
 *   data_caches      three levels of cache, the TLB and the prefetcher
 *   address_sources  which misses wait for each other
 *   contention       lines that threads fight over
 *   page_use         which pages have been written, and so take memory
 *   sampling         which parts of a long run are timed
 *   untimed          the way of the other parts through the caches
 *   attribution      the counting of all that, by instruction where that is wanted
 *   core_sites       the time of each instruction, for a profile
 *   kernel           what system calls cost
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool cycles_tool;
