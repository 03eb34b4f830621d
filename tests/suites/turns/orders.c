/* orders NAME [NUMBER]: programs whose result depends on the order of threads, or on the clock. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000L

static long number;
static volatile unsigned long *shared;
static volatile long baton;

/* Runs two instructions for each round. */
__attribute__((noinline)) static void work(long rounds)
{
#ifdef __x86_64__
    __asm__ volatile("1: sub $1, %0; jg 1b" : "+r"(rounds));
#else
    __asm__ volatile("1: subs %0, %0, 1; b.gt 1b" : "+r"(rounds) : : "cc");
#endif
}

static long now(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void in_two_threads(void *(*function)(void *))
{
    pthread_t other;

    pthread_create(&other, NULL, function, &number);
    function(NULL);
    pthread_join(other, NULL);
}

static void *scramble(void *is_second)
{
    for (int i = 0; i < 1000000; i++)
        *shared = *shared * 31 + (is_second ? 1 : 2);
    return NULL;
}

static void on_timer(int signal)
{
    *shared += (unsigned long)signal;
}

/* Two processes of two threads, and a timer, change one word without a lock. */
static void race(void)
{
    pid_t child = fork();

    signal(SIGALRM, on_timer);
    ualarm(700, 700);
    in_two_threads(scramble);
    if (child == 0)
        exit(0);
    wait(NULL);
    printf("%lx\n", *shared);
}

/* Prints how long NUMBER instructions take by each clock, and then what the steady one says. */
static void clocks(void)
{
    static const clockid_t ids[] = {CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
                                    CLOCK_THREAD_CPUTIME_ID};

    for (size_t i = 0; i < sizeof(ids) / sizeof(*ids); i++) {
        long began = now(ids[i]);

        work(number / 2);
        printf("%ld ", (now(ids[i]) - began) / 1000);
    }
#ifdef __x86_64__
    unsigned long ticks = __builtin_ia32_rdtsc();
    work(number / 2);
    printf("%llu ", (__builtin_ia32_rdtsc() - ticks) / 2900);
#else
    unsigned long first, last, frequency;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(first));
    work(number / 2);
    __asm__ volatile("mrs %0, cntvct_el0; mrs %1, cntfrq_el0" : "=r"(last), "=r"(frequency));
    printf("%lu ", (last - first) * 1000000 / frequency);
#endif
    printf("%ld\n", now(CLOCK_MONOTONIC));
}

/* The two threads hand a baton back and forth 100 times, and work NUMBER rounds while they hold it.
 */
#define RELAY(name, idle)                                                                          \
    static void *name##_relay(void *is_second)                                                     \
    {                                                                                              \
        for (long lap = is_second != NULL; lap < 100; lap += 2) {                                  \
            while (baton != lap)                                                                   \
                idle;                                                                              \
            work(number);                                                                          \
            baton++;                                                                               \
        }                                                                                          \
        return NULL;                                                                               \
    }                                                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        in_two_threads(name##_relay);                                                              \
    }

RELAY(spin, continue)
RELAY(yield, sched_yield())
#ifdef __x86_64__
RELAY(spin_with_pause, __builtin_ia32_pause())
#else
RELAY(spin_with_pause, __asm__ volatile("yield"))
#endif

static void *sleep_or_spin(void *is_second)
{
    if (is_second)
        baton = usleep((useconds_t)number * 1000) + 1;
    while (!baton)
        continue;
    return NULL;
}

/* One thread sleeps for NUMBER milliseconds while the other spins. */
static void spin_beside_sleep(void)
{
    in_two_threads(sleep_or_spin);
}

static int full_pipe[2];

static void *read_or_poll(void *is_second)
{
    char byte;

    if (is_second) {
        work(number);
        baton = read(full_pipe[0], &byte, 1);
    }
    while (!baton && poll(&(struct pollfd){full_pipe[0], POLLIN}, 1, 1000))
        ++*shared;
    return NULL;
}

/* One thread keeps finding a byte in a pipe, which the other reads after NUMBER rounds. */
static void poll_beside_reader(void)
{
    if (pipe(full_pipe) == 0 && write(full_pipe[1], "x", 1) == 1)
        in_two_threads(read_or_poll);
    printf("%lu\n", *shared);
}

static void *sleep_or_work(void *is_second)
{
    if (is_second)
        usleep(30000);
    else
        work(number * 1000000);
    return NULL;
}

/* One thread sleeps for 30 ms, while the other works for NUMBER. */
static void work_beside_sleep(void)
{
    in_two_threads(sleep_or_work);
}

static void *sleep_or_count(void *is_second)
{
    long frame[100] = {[99] = number * 1000000};

    if (is_second)
        usleep(10000);
#ifdef __x86_64__
    else
        __asm__ volatile("1: subq $1, 792(%0); jg 1b" : : "r"(frame) : "memory");
#endif
    return NULL;
}

/* One thread sleeps for 10 ms. The other works for NUMBER, and changes no register meanwhile. */
static void count_beside_sleep(void)
{
    in_two_threads(sleep_or_count);
}

/* Works NUMBER rounds at a time, for 20 ms. */
static void fixed_time(void)
{
    for (long end = now(CLOCK_MONOTONIC) + SECOND / 50; now(CLOCK_MONOTONIC) < end;)
        work(number);
}

/* Prints the microseconds that pass for NUMBER bytes of a read and of a rep, and for a fork. */
static void bulk(void)
{
    char *bytes = malloc((size_t)number);
    int zeros = open("/dev/zero", O_RDONLY);
    long times[4] = {now(CLOCK_MONOTONIC)};

    if (read(zeros, bytes, (size_t)number) != number)
        exit(1);
    times[1] = now(CLOCK_MONOTONIC);
#ifdef __x86_64__
    char *next = bytes;
    long words = number / 8;

    __asm__ volatile("rep stosq" : "+D"(next), "+c"(words) : "a"(1L) : "memory");
#endif
    times[2] = now(CLOCK_MONOTONIC);
    if (fork() == 0)
        _exit(0);
    times[3] = now(CLOCK_MONOTONIC);
    for (int i = 0; i < 3; i++)
        printf("%ld\n", (times[i + 1] - times[i]) / 1000);
    wait(NULL);
    free(bytes);
}

/* Has the kernel clear 64 MB again and again for a tenth of a second, up to NUMBER times. */
static void fixed_time_in_kernel(void)
{
    enum { SIZE = 64 << 20, FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE };
    long end = now(CLOCK_MONOTONIC) + SECOND / 10;

    while (now(CLOCK_MONOTONIC) < end && number-- > 0)
        munmap(mmap(NULL, SIZE, PROT_READ | PROT_WRITE, FLAGS, -1, 0), SIZE);
    puts(number < 0 ? "gave up" : "time is up");
}

/* Works NUMBER rounds, and only notes how long that took. */
static void timed(void)
{
    long began = now(CLOCK_MONOTONIC);

    work(number);
    *shared = (unsigned long)(now(CLOCK_MONOTONIC) - began);
}

/* Works for a fixed millisecond, which is two million instructions. */
__attribute__((noinline)) static void briefly(void)
{
    for (long end = now(CLOCK_MONOTONIC) + SECOND / 1000; now(CLOCK_MONOTONIC) < end;)
        work(5000);
}

__attribute__((noinline)) static void steadily(void)
{
    work(number);
}

static void partly_fixed(void)
{
    briefly();
    steadily();
}

static void *work_until_told(void *is_second)
{
    if (!is_second) {
        work(number);
        baton = 1;
    }
    while (!baton)
        work(1000 + (long)(++*shared % 2));
    return NULL;
}

/* A helper works for as long as the first thread does, which depends on the length of a turn. */
static void helper(void)
{
    sched_yield(); /* so the turn begins here, whatever it took to start */
    in_two_threads(work_until_told);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_mutex(int fd, bool takes)
{
    (void)fd;
    (takes ? pthread_mutex_lock : pthread_mutex_unlock)(&mutex);
}

/* As Python's global lock is made. */
static void lock_by_condition(int fd, bool takes)
{
    static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
    static volatile bool is_taken;

    lock_mutex(fd, true);
    while (takes && is_taken)
        pthread_cond_wait(&freed, &mutex);
    is_taken = takes;
    if (!takes)
        pthread_cond_signal(&freed);
    lock_mutex(fd, false);
}

static void lock_file(int fd, bool takes)
{
    flock(fd, takes ? LOCK_EX : LOCK_UN);
}

static void lock_record(int fd, bool takes)
{
    fcntl(fd, takes ? F_OFD_SETLKW : F_OFD_SETLK,
          &(struct flock){.l_type = takes ? F_WRLCK : F_UNLCK});
}

static atomic_flag is_locked, is_inner_locked;

static void lock_by_trying(int fd, bool takes)
{
    (void)fd;
    while (takes && pthread_mutex_trylock(&mutex))
        continue;
    if (!takes)
        pthread_mutex_unlock(&mutex);
}

static void lock_by_spinning(int fd, bool takes)
{
    (void)fd;
    while (takes && atomic_flag_test_and_set(&is_locked))
        continue;
    if (!takes)
        atomic_flag_clear_explicit(&is_locked, memory_order_release);
}

static void lock_with_naps(int fd, bool takes)
{
    while (takes && atomic_flag_test_and_set(&is_locked))
        usleep(50);
    if (!takes)
        lock_by_spinning(fd, false);
}

static void lock_two(int fd, bool takes)
{
    atomic_flag_clear(&is_inner_locked);
    lock_by_spinning(fd, takes);
    (void)atomic_flag_test_and_set(&is_inner_locked);
}

static void lock_and_sleep(int fd, bool takes)
{
    lock_by_spinning(fd, takes);
    if (takes)
        usleep(200);
}

static void lock_by_folder(int fd, bool takes)
{
    (void)fd;
    while (takes && mkdir("locked", 0700) < 0)
        usleep(50);
    if (!takes)
        rmdir("locked");
}

static int token[2];

/* The C library's own read and write can have atomic instructions around them. */
static void lock_by_pipe(int fd, bool takes)
{
    (void)fd;
    syscall(takes ? SYS_read : SYS_write, token[!takes], &(char){0}, 1);
}

static long head_start; /* more rounds of work, the first time that the lock is held */

static void *compete_for_lock(void *is_second)
{
    void (*const locks[])(int, bool) = {lock_mutex,     lock_by_condition, lock_file,
                                        lock_record,    lock_by_trying,    lock_by_spinning,
                                        lock_with_naps, lock_two,          lock_and_sleep,
                                        lock_by_folder, lock_by_pipe};
    int fd = open("lock", O_RDWR | O_CREAT, 0600);

    for (bool is_over = false; !is_over;) {
        locks[number](fd, true);
        work(*shared ? 0 : head_start);
        work(locks[number] == lock_and_sleep ? 10 : 1000000);
        baton |= is_second != NULL;
        is_over = baton || ++*shared == 100;
        locks[number](fd, false);
    }
    return NULL;
}

/* Prints how often one thread takes the lock of kind NUMBER before another gets it; 100 at most. */
static void greedy(void)
{
    if (pipe(token) == 0 && write(token[1], "x", 1) == 1)
        in_two_threads(compete_for_lock);
    printf("%lu\n", *shared);
}

/* Writes NUMBER pages, and up to 255 more by how far a helper has got. */
static void garbage(void)
{
    size_t pages = (size_t)number;

    number = 471000;
    helper();
    pages += *shared % 256;
    memset(mmap(NULL, pages * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
           pages * 4096);
}

static void *sleep_or_repeat(void *is_second)
{
    if (is_second)
        baton = usleep((useconds_t)number * 1000) + 1;
    while (!baton)
        work(1000 + (long)(++*shared % 2));
    return NULL;
}

/* One thread works until the other has slept for NUMBER milliseconds. */
static void work_until_woken(void)
{
    in_two_threads(sleep_or_repeat);
}

/* The real time in microseconds, as the kernel stamps it on a datagram. */
static long time_outside(const int ends[2])
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct timeval))];
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof(control)};
    struct timeval time;

    if (send(ends[1], "", 0, 0) < 0 || recvmsg(ends[0], &message, 0) < 0)
        exit(1);
    memcpy(&time, CMSG_DATA((struct cmsghdr *)control), sizeof(time));
    return time.tv_sec * 1000000 + time.tv_usec;
}

static void *nap_or_work(void *is_second)
{
    long shortest = SECOND;
    int ends[2];

    /* These take less real time than the clock gives them. */
    for (unsigned long rounds = 0; !is_second && !baton; rounds++)
        __asm__ volatile(".rept 80; nop; .endr" : : "r"(rounds));
    if (!is_second || socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) < 0)
        return NULL;
    setsockopt(ends[0], SOL_SOCKET, SO_TIMESTAMP, &(int){1}, sizeof(int));
    for (int i = 0; i < 20; i++) {
        long began = time_outside(ends);

        usleep((useconds_t)number);

        long length = time_outside(ends) - began;
        shortest = length < shortest ? length : shortest;
    }
    baton = printf("%ld\n", shortest);
    return NULL;
}

/* Prints the least real length of a sleep of NUMBER microseconds, beside work that is quick. */
static void naps_beside_work(void)
{
    in_two_threads(nap_or_work);
}

static void cpus(void)
{
    cpu_set_t set;

    sched_getaffinity(0, sizeof(set), &set);
    printf("%d %ld %d\n", CPU_COUNT(&set), sysconf(_SC_NPROCESSORS_ONLN),
           sched_getcpu() < CPU_COUNT(&set));
}

/* The child says its pid and spins until the file `go` is there. The parent outlasts it. */
static void victim(void)
{
    int status = 0;

    if (fork() == 0) {
        printf("%d\n", getpid());
        fflush(stdout);
        while (access("go", F_OK) < 0)
            work(10000);
        exit(0);
    }
    while (access("seen", F_OK) < 0)
        usleep(1000);
    fclose(fopen("alive", "w"));
    wait(&status);
    printf("%s\n", WIFSIGNALED(status) ? "killed" : "exited");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"race", race},
                    {"clocks", clocks},
                    {"spin", spin},
                    {"yield", yield},
                    {"pause", spin_with_pause},
                    {"spin-beside-sleep", spin_beside_sleep},
                    {"work-beside-sleep", work_beside_sleep},
                    {"naps-beside-work", naps_beside_work},
                    {"fixed-time", fixed_time},
                    {"fixed-time-in-kernel", fixed_time_in_kernel},
                    {"bulk", bulk},
                    {"poll-beside-reader", poll_beside_reader},
                    {"count-beside-sleep", count_beside_sleep},
                    {"timed", timed},
                    {"partly-fixed", partly_fixed},
                    {"work-until-woken", work_until_woken},
                    {"helper", helper},
                    {"greedy", greedy},
                    {"garbage", garbage},
                    {"cpus", cpus},
                    {"victim", victim}};

    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    head_start = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; argc > 1 && i < sizeof(programs) / sizeof(*programs); i++) {
        if (strcmp(argv[1], programs[i].name) == 0) {
            programs[i].run();
            return 0;
        }
    }
    return 2;
}
