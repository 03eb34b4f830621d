#include "papi_calls.h"

#include <papi.h>
#include <stdlib.h>

static int set = PAPI_NULL;
static long long values[4];

static bool start(void)
{
    static const char *const names[] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS",
                                        "perf::MINOR-FAULTS", "perf::MAJOR-FAULTS"};

    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    for (int i = 0; i < 4; i++)
        PAPI_add_named_event(set, names[i]);
    return PAPI_num_events(set) == 4 && PAPI_start(set) == PAPI_OK;
}

static void read_often(int times)
{
    for (int i = 0; i < times; i++)
        if (PAPI_read(set, values) != PAPI_OK)
            exit(1);
}

static void accum_often(int times)
{
    for (int i = 0; i < times; i++)
        if (PAPI_accum(set, values) != PAPI_OK)
            exit(1);
}

const struct papi_calls CALLS = {start, read_often, accum_often};
