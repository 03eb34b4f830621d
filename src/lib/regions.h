/* What the PAPI interface needs of the region markers, beyond the public calls. */
#pragma once

#include <stdbool.h>

/* Does the program run under `hwcount --regions`? */
bool regions_are_collected(void);

/* Makes the markers write to the memory at `fd`, unless they already write elsewhere. */
bool regions_attach(int fd);

/* Closes the calling thread's counters until its next marker. Returns false inside a region. */
bool regions_release_thread(void);

/* Adds what the open region `name` has counted so far as a call of the region "NAME (read)". */
int regions_checkpoint(const char *name);
