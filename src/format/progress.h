/* Shows how far the work has come, on standard error, and only if that is a terminal. */
#pragma once

#include <stdint.h>

/* Draws a bar with the time that is left, once the work has proved long. */
void progress_show(unsigned runs, double share, int64_t elapsed_ns);
void progress_clear(void);

void progress_show_pass(unsigned done, unsigned passes);
