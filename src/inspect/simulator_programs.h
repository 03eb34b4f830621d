/* The programs that the self-test runs in the simulator. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CODE_CHANGES = 300, /* Each runs 1, 2 or 3 additions of doubles in turn, 100 times. */
    SIMULATED_THREADS = 4,
    ATOMIC_ROUNDS = 200000, /* Each has one addition of doubles. */
};

/*
 * Runs a program so many times. Returns false if it has no such name, or computed a wrong result.
 *
 *   code-changes   rewrites a function and calls it
 *   signals        the known program `arithmetic`, under a fast timer
 *   threads        each does the first of these, and adds to one word atomically
 *
 * Any other name is that of a known program.
 */
bool simulator_program_run(const char *name, unsigned times);
