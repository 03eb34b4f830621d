/*
 * Counts one loop from inside, and marks it for `hwcount --regions` too.
 *
 *   cc loop.c $(pkg-config --cflags --libs hwcount) -o loop
 *   ./loop page-faults
 *   hwcount --simulate -- ./loop instructions
 */
#include <hwcount.h>
#include <inttypes.h>
#include <stdio.h>

static volatile char table[1 << 20];

int main(int argc, char **argv)
{
    const char *event = argc > 1 ? argv[1] : "page-faults";
    struct hwcount_error error;
    struct hwcount_set *set;
    int64_t count;

    if (hwcount_open(&set, event, 0, &error) < 0) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    hwcount_region_begin("fill");
    hwcount_start(set);
    for (size_t i = 0; i < sizeof(table); i++)
        table[i] = (char)i;

    int rc = hwcount_stop(set, &count, 1);
    hwcount_region_end("fill");
    if (rc == 0)
        printf("%" PRId64 " %s\n", count, event);
    hwcount_close(set);
    return rc != 0;
}
