/* What the frameworks for Node share. */
#pragma once

#include "frameworks/invocation.h"

/* If the program is node, gives it the flags that make its counts repeat. */
void node_add_flags(struct invocation *command);
