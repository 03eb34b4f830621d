/*
 * V8 draws the seed of its hash tables from the generator that also makes Node's keys, and then
 * searches for three primes from that seed. The search alone varies by millions of instructions.
 * No variable of the environment can fix the seed, as PYTHONHASHSEED does. So at the level `safe` a
 * hook gives that one draw a generator with a fixed state. Math.random() and keys stay random.
 */
#pragma once

#include "translator/thread/thread.h"

/* Both need engine_lock. The first is asked at the start of each trace that is translated. */
bool hash_seeds_is_hook(uint64_t pc);
void hash_seeds_pass_hook(struct thread *thread);
