/*
 * Counting only in sections of a run, such as the timed loops of a benchmark framework.
 *
 * As for --inside, code is translated twice, and a thread runs the copy with counters while it is
 * counted. Three things switch that: entering or returning from a function that hwcount has hooked,
 * Callgrind's client requests, and the requests of hwcount's plug-ins for Python and Node. A switch
 * may also leave a mark, which writes all counts so far to the journal. The engine knows no
 * framework; hwcount works out from the marks which counts belong to which benchmark.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool sections_tool;

/*
 * Gives the program's first thread its part. `was_counted` if a counted thread has executed it.
 * `write_counts` brings what every tool has counted in a thread's process into the journal.
 */
void sections_start(struct thread *thread, bool was_counted, void (*write_counts)(struct thread *));

/* Does what is due at a function's entry, and at a return. Either may be absent. Needs engine_lock.
 */
void sections_pass_hook(struct thread *thread, const struct sim_range *entered, uint16_t at_return);

/* Heeds one of Callgrind's requests, or Valgrind's question whether it runs. Others do nothing. */
void sections_answer(struct thread *thread, uint64_t request, uint64_t argument);
