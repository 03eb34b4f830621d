/* A program as they were written for PAPI 5. It prints what four equal loops count. */
#include "papi.h"
#include <stdio.h>

static void loop(void)
{
    for (volatile int i = 0; i < 100000; i++)
        ;
}

int main(void)
{
    int events[] = {PAPI_TOT_INS};
    long_long total[1];
    long_long discarded[1];

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_read_counters(total, 1) != PAPI_ENOTRUN ||
        PAPI_query_event(PAPI_FNV_INS) != PAPI_ENOEVNT)
        return 2;

    int rc = PAPI_num_counters() > 0 ? PAPI_start_counters(events, 1) : PAPI_ENOCNTR;
    if (rc != PAPI_OK) {
        puts(PAPI_strerror(rc));
        return 1;
    }
    loop();
    PAPI_read_counters(total, 1);

    long_long first = total[0];
    loop();
    PAPI_accum_counters(total, 1);
    loop();
    PAPI_read_counters(discarded, 1);
    loop();
    PAPI_accum_counters(total, 1);
    printf("%.3f\n", (double)total[0] / (double)first);
    rc = PAPI_start_counters(events, 1) != PAPI_EISRUN ||
         PAPI_stop_counters(discarded, 1) != PAPI_OK;
    PAPI_shutdown();
    return rc;
}
