/* How an indirect branch finds its target's trace: through a table, to a chain of landings. */
#pragma once

#include <stdbool.h>

/* Emits the jump for a target in x16. */
void landings_emit_lookup(bool is_inside);
