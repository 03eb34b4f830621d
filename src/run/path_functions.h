/*
 * Shares a simulated count out among some of a program's functions, by its call paths. Each path is
 * charged to the innermost of those functions in it.
 */
#pragma once

#include "result/result.h"
#include "simulate/code_reader.h"
#include "simulate/launch.h"
#include "simulate/segments.h"

/* What one function is charged, in one benchmark or in the whole run. */
struct path_sum {
    struct function_count function;
    size_t benchmark;
};
typedef VEC(struct path_sum) path_sum_vec;

/* Returns the frame's function, or one with no name if its caller is to be charged. */
typedef struct function_count frame_namer(struct arena *arena, struct frame frame);

/*
 * Paths with no such function go to one that is called `rest`. `segments` is NULL unless the run is
 * of a framework's benchmarks.
 */
path_sum_vec path_functions_sum(struct arena *arena, const struct simulation *simulation,
                                const struct segments *segments, frame_namer *name_of,
                                const char *rest);

/* That output's value in the benchmark, or in the totals if the run has no benchmarks. */
struct value *value_in_benchmark(struct counts *counts, size_t benchmark, size_t output);
/* Adds the function to the list with its count for one iteration, unless that is 0. */
void add_for_one_iteration(struct arena *arena, const struct counts *counts, struct path_sum sum,
                           function_count_vec *list);
