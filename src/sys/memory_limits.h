/* How much more memory this process may take. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns the least of what ulimit -v, ulimit -d, the cgroup and the machine have left. */
uint64_t memory_available(void);

/* Tells whether the resource limits allow `size` more bytes now. */
bool memory_has_room(uint64_t size);
