/*
 * frameworks/ knows the benchmark frameworks, one to a file. A framework normally repeats each
 * benchmark for a fixed time, so the count of its whole run says nothing. Each file therefore tells
 * how to recognise a command of its framework, how to make that run a fixed number of iterations,
 * where the timed loops begin and end, and what each is called. frameworks.c lists them.
 */
#pragma once

#include "frameworks/findings.h"
#include "frameworks/invocation.h"
#include "simulate/range_table.h"

struct framework {
    const char *name; /* As --benchmarks takes it. */

    /* Is it a command that runs this framework's benchmarks? */
    bool (*recognises)(const struct invocation *command);

    /* If it is not NULL, the benchmarks cannot be counted, and the rest is not needed. */
    const char *refusal;

    bool runs_scripts; /* Its benchmarks are functions of a script, as --scripts names them. */

    /* Changes the command's words and environment, and says what the simulator must do. */
    int (*prepare)(struct invocation *command, struct error *error);

    /* The functions at which the simulator switches the count or leaves a mark. It may be NULL. */
    const struct hook *hooks;

    /* After the run: adds the benchmarks, and gives each its segments. */
    int (*gather)(struct findings *findings, struct error *error);

    /* What to try when no benchmark was found. */
    const char *remedy;
};

extern const struct framework callgrind_framework, google_benchmark_framework, go_framework,
    criterion_framework, pytest_framework, tinybench_framework, vitest_framework, catch2_framework,
    jmh_framework;
