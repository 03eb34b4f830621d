/* The geometry of the simulator's caches and TLBs. */
#pragma once

#include "base/error.h"
#include "sys/sim_protocol.h"

struct cache_model {
    struct sim_geometry caches[SIM_CACHES];
};

/* Parts such as "l1d=48K:12,line=128" replace those of the default. `text` may be NULL. */
int model_parse(struct arena *arena, const char *text, struct cache_model *model,
                struct error *error);

/* Every part, in a form that model_parse() reads. */
const char *model_text(struct arena *arena, const struct cache_model *model);
