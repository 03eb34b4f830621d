/*
 * Hooks at the places to which functions return. Such a place may also be the head of a loop, so a
 * hook acts only for a call that is under way, and goes when it is passed with none. All of this
 * needs engine_lock.
 */
#pragma once

#include "translator/thread/thread.h"

/* At a function's first instruction: has `value`, which is not 0, wait for its return. */
void return_hook_add(const struct thread *thread, uint16_t value);

bool return_hook_is_at(uint64_t pc);

/*
 * The heap's calls are too many to take the lock for each. It has a hook stay for good, and keeps
 * track of its calls itself.
 */
void return_hook_keep(uint64_t pc);
bool return_hook_is_kept(uint64_t pc);

/* At any hook: returns the value that waited for the thread here, or 0. */
uint16_t return_hook_take(const struct thread *thread);
