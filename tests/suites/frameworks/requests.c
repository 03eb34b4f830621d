/* Marks sections with Callgrind's requests, in the way that its argument names. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static long number(const char *name)
{
    const char *text = getenv(name);

    return text ? atol(text) : 1;
}

static inline __attribute__((always_inline)) void spin(long steps)
{
#ifdef __aarch64__
    __asm__ volatile("1: sub %0, %0, 1; cbnz %0, 1b" : "+r"(steps));
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(steps));
#endif
}

static __attribute__((noinline)) void parse(long steps)
{
    spin(steps);
}

static __attribute__((noinline)) void print(long steps)
{
    spin(steps + 1);
}

static void doze(long microseconds)
{
    usleep((useconds_t)microseconds);
}

/* This is the order in which CodSpeed's integrations send the requests. */
static void measure(const char *name, void (*function)(long), long steps)
{
    CALLGRIND_ZERO_STATS;
    CALLGRIND_START_INSTRUMENTATION;
    function(steps);
    CALLGRIND_STOP_INSTRUMENTATION;
    CALLGRIND_DUMP_STATS_AT(name);
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    long work = number("WORK"), set_up = number("SET_UP");

    spin(set_up);
    if (strcmp(way, "toggle") == 0) {
        for (int i = 0; i < 3; i++) {
            CALLGRIND_TOGGLE_COLLECT;
            parse(work);
            CALLGRIND_TOGGLE_COLLECT;
            spin(set_up);
        }
    } else if (strcmp(way, "empty") == 0) {
        CALLGRIND_STOP_INSTRUMENTATION;
        CALLGRIND_ZERO_STATS;
        parse(work);
        CALLGRIND_DUMP_STATS_AT("forgotten");
    } else if (strcmp(way, "sleep") == 0) {
        usleep((useconds_t)set_up);
        measure("doze", doze, work);
    } else if (RUNNING_ON_VALGRIND) {
        CALLGRIND_DUMP_STATS_AT("Metadata: example 1.0");
        measure("parse", parse, work);
        spin(set_up);
        measure("print 20000", print, 20000);
        measure("print 40000", print, 40000);
    }
    return 0;
}
