/*
 * The cache is emptied when it is full, which bounds the engine's memory. It lies near the program,
 * where just-in-time compilers want their code too. It owns only what it has mapped, and moves away
 * when the program asks for those addresses, or takes those that it would grow into.
 */
#pragma once

#include "translator/base/runtime.h"

/* `before_emptying` is called while all threads are stopped and the traces are still there. */
bool capacity_start(void (*before_emptying)(void));

/* The rest need engine_lock. This makes room for one more trace, and its stubs. */
bool cache_make_room(void);
void cache_empty(void);
/* Moves the cache if it has mapped part of the range, or with `keeps_clear`, could grow into it. */
void cache_give_way(uint64_t start, uint64_t end, bool keeps_clear);
/* Whether a mapping at this address is the engine's. */
bool engine_owns(uint64_t address);
