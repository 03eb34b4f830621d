/* Reads the call graph's entries in a thread's log. Most of the call graph's time is spent here. */
#pragma once

#include "translator/tools/log.h"

/* Stops at the first entry that is for another tool, and returns it. */
const struct entry *call_reader_read(struct thread *thread, const struct entry *start,
                                     const struct entry *end);
