/* Room for the descriptors that counters take. */
#pragma once

#include "base/error.h"

/* Raises this process's soft limit to the hard one. */
void descriptors_raise_limit(void);

/* For an open that gave EMFILE at the hard limit, with `wanted` still to be opened. */
int descriptors_exhausted(size_t wanted, struct error *error);
