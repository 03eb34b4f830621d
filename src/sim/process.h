/* Following the program through fork, exec and exit, and keeping out of its sight. */
#pragma once

#include <pub_tool_basics.h>

/* Before the options are read, as Valgrind requires. */
void process_prepare(void);
void process_begin(void);
void process_end(Int status);
