/* The environment variables that only describe a CI runner, a terminal or a login. */
#pragma once

#include <stdbool.h>

/* --stable=safe leaves such a variable out, as it differs between runs and costs start-up work. */
bool variable_is_incidental(const char *name);
