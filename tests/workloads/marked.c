/*
 * marked STEP...: a program that uses libhwcount as its arguments say.
 *
 *   +NAME -NAME      begin and end a region
 *   pages=N spin=N   touch N fresh pages; run a loop of 2 x N instructions, N of them branches
 *   threads=N        the remaining steps in N threads, named worker
 *   fork crash       the remaining steps in a child too; die of SIGKILL
 *   scribble=OFFSET  overwrite a little of the shared memory
 *   four=EVENTS      four equal loops: read, accumulate, discard, accumulate. Prints the first
 * value of the first loop and of the total, its status, and the last return idle=EVENTS      prints
 * what one read of the first value counts of itself alarms=EVENTS    prints the return of asking
 * for a callback, and how many a long loop then gives
 */
#include <hwcount.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_VALUES = 32, MOST_THREADS = 64 };

static void spin(long rounds)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

static void touch(long pages)
{
    size_t size = (size_t)pages << 16;
    char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += 1 << 16)
        ((volatile char *)memory)[at] = 1;
}

static struct hwcount_set *open_set(const char *events)
{
    struct hwcount_set *set;
    struct hwcount_error error;

    if (hwcount_open(&set, events, 0, &error) < 0) {
        puts(error.message);
        exit(1);
    }
    return set;
}

static void four_loops(struct hwcount_set *set)
{
    long rounds = hwcount_size(set) > 6 ? 50000000 : 1000000;
    int64_t total[MOST_VALUES] = {0};
    int64_t discarded[MOST_VALUES];
    const struct hwcount_value *value;

    hwcount_start(set);
    spin(rounds);
    hwcount_read(set, total, MOST_VALUES);

    int64_t first = total[0];
    spin(rounds);
    hwcount_accum(set, total, MOST_VALUES);
    spin(rounds);
    hwcount_read(set, discarded, MOST_VALUES);
    spin(rounds);

    int rc = hwcount_accum(set, total, MOST_VALUES);
    hwcount_describe(set, 0, &value);
    printf("%" PRId64 " %" PRId64 " %d %d\n", first, total[0], value->status, rc);
}

static void idle(struct hwcount_set *set)
{
    int64_t values[MOST_VALUES];
    int64_t least = INT64_MAX;

    hwcount_start(set);
    for (int i = 0; i < 9; i++) {
        hwcount_read(set, values, MOST_VALUES);
        hwcount_read(set, values, MOST_VALUES);
        least = values[0] < least ? values[0] : least;
    }
    printf("%" PRId64 "\n", least);
}

static void count_alarm(size_t index, void *address, void *calls)
{
    (void)index, (void)address;
    ++*(volatile long *)calls;
}

static void alarms(struct hwcount_set *set)
{
    static long calls;
    int rc = hwcount_on_overflow(set, 0, 10000000, count_alarm, &calls);

    hwcount_start(set);
    spin(52000000);
    printf("%d %ld\n", rc, calls);
}

static void scribble(long offset)
{
    const char *path = getenv("HWCOUNT_REGIONS");
    FILE *file = path ? fopen(path, "r+") : NULL;

    if (!file || fseek(file, offset, SEEK_SET) < 0 || fputs("garbage", file) < 0 ||
        fclose(file) < 0)
        exit(1);
}

static void *run(void *steps);

static void *work(void *steps)
{
    prctl(PR_SET_NAME, "worker");
    return run(steps);
}

static void in_threads(long count, char **steps)
{
    pthread_t threads[MOST_THREADS];

    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, steps);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void with_set(void (*use)(struct hwcount_set *), const char *events)
{
    struct hwcount_set *set = open_set(events);

    use(set);
    hwcount_close(set);
}

static void *run(void *steps)
{
    for (char **step = steps; *step; step++) {
        const char *value = strchrnul(*step, '=');
        long number = *value ? strtol(++value, NULL, 10) : 0;

        if (**step == '+' || **step == '-')
            (**step == '+' ? hwcount_region_begin : hwcount_region_end)(*step + 1);
        else if (strncmp(*step, "pages", 5) == 0)
            touch(number);
        else if (strncmp(*step, "spin", 4) == 0)
            spin(number);
        else if (strncmp(*step, "scribble", 8) == 0)
            scribble(number);
        else if (strcmp(*step, "fork") == 0)
            waitpid(fork(), NULL, 0);
        else if (strcmp(*step, "crash") == 0)
            raise(SIGKILL);
        else if (strncmp(*step, "threads", 7) != 0)
            with_set(**step == 'f' ? four_loops : **step == 'i' ? idle : alarms, value);
        else
            return in_threads(number, step + 1), NULL;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    touch(1);
    run(argv + 1);
    return 0;
}
