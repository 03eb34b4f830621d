/* The rows of --inside: one for each function if there are several, and one for other threads. */
#pragma once

#include "result/result.h"
#include "simulate/launch.h"

/* Returns the options of enum sim_option with which the simulator counts for those rows. */
uint32_t inside_rows_options(const struct plan *plan);

/* Returns the rows, after simulation_collect(). */
row_vec inside_rows(struct arena *arena, const struct simulation *simulation,
                    const struct run_info *run);
