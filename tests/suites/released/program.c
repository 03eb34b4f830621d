/* Built against the headers of 0.1.0. It makes every call, and fails if an answer has changed. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "include/hwcount.h"

#define EXPECT(condition) expect(condition, #condition)

static volatile long watched __attribute__((aligned(8))) = 1;
static volatile sig_atomic_t overflows;

static void expect(int holds, const char *text)
{
    if (holds)
        return;
    fprintf(stderr, "false: %s\n", text);
    exit(1);
}

static void write_watched(int times)
{
    for (int i = 0; i < times; i++)
        watched = i;
}

static void count_overflow(size_t index, void *address, void *arg)
{
    overflows += index == 0 && address && arg == &watched;
}

static void check_errors(void)
{
    struct hwcount_set *set = NULL;
    struct {
        struct hwcount_error error;
        int guard;
    } room = {.guard = 42};

    EXPECT(hwcount_open(&set, "faults,nonsense", 0, &room.error) == -ENOENT);
    EXPECT(room.error.code == -ENOENT && room.error.offset == 7 && room.guard == 42);
    EXPECT(strstr(room.error.message, "nonsense") != NULL);
    EXPECT(hwcount_query("{faults", NULL) == -EINVAL);
    EXPECT(hwcount_query("ipc", NULL) == -EDOM);
    EXPECT(hwcount_query("faults:u", NULL) == 0);
    EXPECT(hwcount_counters() >= 0);
}

static void check_counts(const char *event, unsigned flags)
{
    struct hwcount_set *set = NULL;
    const struct hwcount_value *value = NULL;
    int64_t count = 0;

    EXPECT(hwcount_open(&set, event, flags, NULL) == 0 && hwcount_size(set) == 1);
    EXPECT(hwcount_read(set, &count, 1) == -EBADFD);
    EXPECT(hwcount_start(set) == 0);
    EXPECT(hwcount_start(set) == -EBUSY);
    write_watched(10);
    EXPECT(hwcount_read(set, &count, 0) == -ERANGE);
    EXPECT(hwcount_read(set, &count, 1) == 0 && count == 10);
    write_watched(20);
    EXPECT(hwcount_accum(set, &count, 1) == 0 && count == 30);
    write_watched(5);
    EXPECT(hwcount_stop(set, &count, 1) == 0 && count == 5);
    EXPECT(hwcount_describe(set, 0, &value) == 0 && strcmp(value->name, event) == 0);
    EXPECT(!value->via && value->status == HWCOUNT_COUNTED && value->match == HWCOUNT_ITSELF);
    EXPECT(value->source == HWCOUNT_SOFTWARE && value->scope == HWCOUNT_USER);
    hwcount_close(set);
}

static void check_overflows(const char *event)
{
    struct hwcount_set *set = NULL;
    int64_t count = 0;

    EXPECT(hwcount_overflow_signal(SIGRTMIN + 1) == 0);
    EXPECT(hwcount_open(&set, event, 0, NULL) == 0);
    EXPECT(hwcount_on_overflow(set, 0, 10, count_overflow, (void *)&watched) == 0);
    EXPECT(hwcount_start(set) == 0);
    write_watched(35);
    EXPECT(hwcount_stop(set, &count, 1) == 0 && count == 35 && overflows == 3);
    hwcount_close(set);
}

int main(void)
{
    char event[64];

    snprintf(event, sizeof(event), "mem:%p/8:w:u", (void *)&watched);
    check_errors();
    EXPECT(hwcount_region_begin("counts") == 0);
    check_counts(event, 0);
    check_counts(event, HWCOUNT_THREADS);
    EXPECT(hwcount_region_end("counts") == 0);
    check_overflows(event);
    return 0;
}
