/* The cache is emptied when it is full, which bounds the engine's memory. */
#pragma once

#include <stdbool.h>

/* `before_emptying` is called while all threads are stopped and the traces are still there. */
bool capacity_start(void (*before_emptying)(void));

/* These two need engine_lock. The first makes room for one more trace, and its stubs. */
bool cache_make_room(void);
void cache_empty(void);
