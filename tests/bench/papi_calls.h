/* The calls of PAPI that reads.c times, through PAPI itself and through libhwcount. */
#pragma once

#include <stdbool.h>

struct papi_calls {
    bool (*start)(void); /* Starts four software events. Returns false if they cannot be counted. */
    void (*read)(int times);
    void (*accum)(int times);
};

extern const struct papi_calls their_papi, our_papi;
