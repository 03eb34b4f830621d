/*
 * marked STEP...: a program that uses libhwcount as its arguments say.
 *
 *   +NAME -NAME      begin and end a region
 *   pages=N spin=N   touch N fresh pages; run a loop of 2 x N instructions, N of them branches
 *   threads=N        the remaining steps in N threads, named worker
 *   fork crash       the remaining steps in a child too; die of SIGKILL
 *   scribble=OFFSET  overwrite a little of the shared memory
 *   crowd=N          N threads mark a region each, and then stay alive
 *   files=N          open N files, or exit with 3
 *   hijack           put the file `victim` in place of each descriptor above 2
 *   intact           exit with 4 unless each of those is still open, and was not read from
 *   empty=N          N empty regions named `empty`
 *   four=EVENTS      four equal loops: read, accumulate, discard, accumulate. Prints the first
 *                    loop's count, the total, its status, and the last return value
 *   idle=EVENTS      prints what one read counts of itself
 *   alarms=EVENTS    prints the return value of asking for a callback, and how many calls a long
 *                    loop then gives
 *   pool=EVENTS      prints what a whole-process set counts of a loop in a thread that already runs
 */
#include <dirent.h>
#include <fcntl.h>
#include <hwcount.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_VALUES = 32, MAX_THREADS = 64 };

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

static struct hwcount_set *open_set(const char *events, unsigned flags)
{
    struct hwcount_set *set;
    struct hwcount_error error;

    if (hwcount_open(&set, events, flags, &error) < 0) {
        puts(error.message);
        exit(1);
    }
    return set;
}

static void four_loops(struct hwcount_set *set)
{
    long rounds = hwcount_size(set) > 6 ? 50000000 : 1000000;
    int64_t total[MAX_VALUES] = {0};
    int64_t discarded[MAX_VALUES];
    const struct hwcount_value *value;

    hwcount_start(set);
    spin(rounds);
    hwcount_read(set, total, MAX_VALUES);

    int64_t first = total[0];
    spin(rounds);
    hwcount_accum(set, total, MAX_VALUES);
    spin(rounds);
    hwcount_read(set, discarded, MAX_VALUES);
    spin(rounds);

    int rc = hwcount_accum(set, total, MAX_VALUES);
    hwcount_describe(set, 0, &value);
    printf("%" PRId64 " %" PRId64 " %d %d\n", first, total[0], value->status, rc);
}

static void idle(struct hwcount_set *set)
{
    int64_t values[MAX_VALUES];
    int64_t min = INT64_MAX;

    hwcount_start(set);
    for (int i = 0; i < 9; i++) {
        hwcount_read(set, values, MAX_VALUES);
        hwcount_read(set, values, MAX_VALUES);
        min = values[0] < min ? values[0] : min;
    }
    printf("%" PRId64 "\n", min);
}

static void count_call(size_t index, void *address, void *calls)
{
    (void)index, (void)address;
    ++*(volatile long *)calls;
}

static void count_overflows(struct hwcount_set *set)
{
    static long calls;
    int rc = hwcount_on_overflow(set, 0, 10000000, count_call, &calls);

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
    pthread_t threads[MAX_THREADS];

    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, steps);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void with_set(void (*use)(struct hwcount_set *), const char *events)
{
    struct hwcount_set *set = open_set(events, 0);

    use(set);
    hwcount_close(set);
}

static pthread_barrier_t barrier;

static void *mark_and_stay(void *unused)
{
    hwcount_region_begin("crowd");
    hwcount_region_end("crowd");
    pthread_barrier_wait(&barrier);
    pause();
    return unused;
}

static void crowd(long count)
{
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        pthread_create(&(pthread_t){0}, NULL, mark_and_stay, NULL);
    pthread_barrier_wait(&barrier);
}

static void *spin_when_told(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    spin(1000000);
    return unused;
}

static void pool(const char *events)
{
    pthread_t thread;
    int64_t value = -1;

    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, spin_when_told, NULL);
    pthread_barrier_wait(&barrier);

    struct hwcount_set *set = open_set(events, HWCOUNT_PROCESS);
    hwcount_start(set);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    hwcount_stop(set, &value, 1);
    printf("%" PRId64 "\n", value);
    hwcount_close(set);
}

static void open_files(long count)
{
    for (long i = 0; i < count; i++)
        if (open("/dev/null", O_RDONLY) < 0)
            exit(3);
}

static int hijacked[MAX_VALUES];
static size_t hijacked_count;

static void hijack(void)
{
    int victim = open("victim", O_RDONLY);
    DIR *folder = opendir("/proc/self/fd");

    for (struct dirent *entry; (entry = readdir(folder)) && hijacked_count < MAX_VALUES;) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (fd > 2 && fd != dirfd(folder) && dup2(victim, fd) >= 0)
            hijacked[hijacked_count++] = fd;
    }
    closedir(folder);
}

static void check_intact(void)
{
    for (size_t i = 0; i < hijacked_count; i++)
        if (lseek(hijacked[i], 0, SEEK_CUR) != 0)
            exit(4);
}

static void empty_regions(long count)
{
    for (long i = 0; i < count; i++) {
        hwcount_region_begin("empty");
        hwcount_region_end("empty");
    }
}

static void fork_and_wait(void)
{
    int status = 0;

    waitpid(fork(), &status, 0);
    if (WEXITSTATUS(status))
        exit(WEXITSTATUS(status));
}

static bool is(const char *step, const char *name)
{
    return strncmp(step, name, strlen(name)) == 0;
}

static void run_rare_step(const char *step, const char *value, long number)
{
    if (is(step, "scribble"))
        scribble(number);
    else if (is(step, "fork"))
        fork_and_wait();
    else if (is(step, "crash"))
        raise(SIGKILL);
    else if (is(step, "crowd"))
        crowd(number);
    else if (is(step, "files"))
        open_files(number);
    else if (is(step, "hijack"))
        hijack();
    else if (is(step, "intact"))
        check_intact();
    else if (is(step, "empty"))
        empty_regions(number);
    else if (is(step, "pool"))
        pool(value);
    else if (is(step, "four"))
        with_set(four_loops, value);
    else if (is(step, "idle"))
        with_set(idle, value);
    else
        with_set(count_overflows, value);
}

static void *run(void *steps)
{
    for (char **step = steps; *step; step++) {
        const char *value = strchrnul(*step, '=');
        long number = *value ? strtol(++value, NULL, 10) : 0;

        if (**step == '+') {
            hwcount_region_begin(*step + 1);
        } else if (**step == '-') {
            hwcount_region_end(*step + 1);
        } else if (is(*step, "pages")) {
            touch(number);
        } else if (is(*step, "spin")) {
            spin(number);
        } else if (is(*step, "threads")) {
            in_threads(number, step + 1);
            break;
        } else {
            run_rare_step(*step, value, number);
        }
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
