/* Plans call:FUNCTION, as uprobes or as one of the simulator's quantities. */
#pragma once

#include "plan/expression.h"

/* Fills in the rest from event->def. Returns whether the count will be approximate. */
bool call_event_plan(struct planner *planner, struct planned_event *event);
