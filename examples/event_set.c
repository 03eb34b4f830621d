/*
 * A program written for PAPI, which counts the events named on its command line over one loop.
 *
 *   cc event_set.c $(pkg-config --cflags --libs hwcount-papi) -o event-set
 *   ./event-set perf::PAGE-FAULTS
 *   hwcount --simulate -- ./event-set PAPI_TOT_INS PAPI_BR_CN
 */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_EVENTS = 16 };

static volatile char table[1 << 20];

static void check(int rc)
{
    if (rc >= PAPI_OK)
        return;
    fprintf(stderr, "%s\n", PAPI_strerror(rc));
    exit(1);
}

int main(int argc, char **argv)
{
    int count = argc - 1 < MAX_EVENTS ? argc - 1 : MAX_EVENTS;
    int set = PAPI_NULL;
    long long values[MAX_EVENTS];

    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_create_eventset(&set));
    for (int i = 0; i < count; i++)
        check(PAPI_add_named_event(set, argv[i + 1]));
    check(PAPI_start(set));
    for (size_t i = 0; i < sizeof(table); i++)
        table[i] = (char)i;
    check(PAPI_stop(set, values));
    for (int i = 0; i < count; i++)
        printf("%lld %s\n", values[i], argv[i + 1]);
    PAPI_shutdown();
    return 0;
}
