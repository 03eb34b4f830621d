/* What the user can choose about the simulator. */
#pragma once

#include "base/arena.h"

enum simulate {
    SIMULATE_NEVER,
    SIMULATE_AUTO, /* Only if events were named, and nothing else can count any of them. */
    SIMULATE_ALWAYS,
    SIMULATE_INSIDE, /* The planner found that the library's caller runs in the simulator. */
};

/* What a plan is for. It decides the default event of a profile, and what SIMULATE_AUTO does. */
enum purpose {
    PURPOSE_COUNT,
    PURPOSE_DEFAULT_BASELINE,   /* A new one of the default events, which any machine can share. */
    PURPOSE_NATIVE_BASELINE,    /* A run to hold against a baseline that was counted natively. */
    PURPOSE_SIMULATED_BASELINE, /* The same for a baseline that was simulated. */
    PURPOSE_PROFILE,
    PURPOSE_PROFILE_AT_RATE, /* The user chose how often to sample. */
    PURPOSE_OFF_CPU_PROFILE,
};

static inline bool purpose_is_profile(enum purpose purpose)
{
    return purpose >= PURPOSE_PROFILE;
}

enum { MAX_INSIDE = 64 };

struct simulator_options {
    string_vec inside;       /* The functions to count inside, as the user named them. */
    bool counts_benchmarks;  /* Only the timed loops of a benchmark framework are counted. */
    const char *cache_model; /* As the user gave it, or NULL. */
    bool has_native_cpu;     /* The program is shown the host's CPU, and not the fixed one. */
    unsigned cpus;           /* How many it is shown, or 0 if the user has not said. */
    bool lacks_turns;        /* The plan is for a run in which threads do not take turns. */
};

/* An option that cannot go with the simulator, and why. Zeroed, there is none. */
struct simulator_obstacle {
    const char *option, *why;
};
