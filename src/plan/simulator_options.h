/* What the user can choose about the simulator. */
#pragma once

#include "base/arena.h"

enum simulate {
    SIMULATE_NEVER,
    SIMULATE_AUTO, /* Only if events were named, and nothing else can count any of them. */
    SIMULATE_ALWAYS,
    SIMULATE_INSIDE, /* The calling program already runs in the simulator. */
};

enum { MAX_INSIDE = 64 };

struct simulator_options {
    string_vec inside;       /* The functions to count inside, as the user named them. */
    const char *cache_model; /* As the user gave it, or NULL. */
    bool has_native_cpu;     /* The program is shown the host's CPU, and not the fixed one. */
};

/* An option that cannot go with the simulator, and why. Zeroed, there is none. */
struct simulator_obstacle {
    const char *option, *why;
};
