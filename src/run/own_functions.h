/*
 * Shares sim-cycles out among the user's own functions. What the system's libraries and the
 * language's standard library do goes to the innermost other function that has called them.
 */
#pragma once

#include "result/result.h"
#include "simulate/launch.h"

/* Asks for the call paths. Returns the index of the output that they share out, or -1. */
int own_functions_prepare(struct arena *arena, const struct plan *plan,
                          struct sim_settings *settings);

void own_functions_add(struct arena *arena, const struct simulation *simulation,
                       struct value *value);
