/* The part of the self-test that proves the simulator on this machine. */
#pragma once

#include "inspect/self_test.h"
#include "run/runner.h"

/* hwcount runs itself in the simulator, as `hwcount doctor --known-program NAME TIMES`. */
#define KNOWN_PROGRAM_OPTION "known-program"

/* Adds a row for each known answer. */
void simulator_test_run(struct runner *runner, struct machine *machine, self_test_vec *rows);
