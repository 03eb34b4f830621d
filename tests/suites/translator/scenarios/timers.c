/* Periodic timers whose expirations wait for some time before they are taken. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/sem.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

#include "scenario.h"

static timer_t timer;
static sigset_t alarm_only;
static volatile long ticks;

static void start_timer(struct sigevent *event, long period)
{
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    CHECK(timer_create(CLOCK_MONOTONIC, event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, period}, {0, period}}, NULL) == 0);
}

static void count_ticks(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    CHECK(info->si_overrun == timer_getoverrun(timer));
    ticks += 1 + info->si_overrun;
}

static void take_by_waiting(void)
{
    siginfo_t info;

    CHECK(sigwaitinfo(&alarm_only, &info) == SIGALRM);
    count_ticks(SIGALRM, &info, NULL);
}

static void take_by_reading(void)
{
    struct signalfd_siginfo info;
    int fd = signalfd(-1, &alarm_only, 0);

    CHECK(read(fd, &info, sizeof(info)) == sizeof(info) && close(fd) == 0);
    count_ticks(SIGALRM, &(siginfo_t){.si_overrun = (int)info.ssi_overrun}, NULL);
}

static void take_by_handler(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigsuspend(&none);
}

COUNTED(blocked_timer_counts_each_period)
{
    void (*const ways[])(void) = {take_by_waiting, take_by_reading, take_by_handler};
    long before = now(CLOCK_MONOTONIC);

    handle(SIGALRM, count_ticks, 0);
    change_mask(SIG_BLOCK, SIGALRM);
    start_timer(NULL, MS);

    long after = now(CLOCK_MONOTONIC);

    for (size_t i = 0; i < 4 * COUNT_OF(ways); i++) {
        usleep(i % 2 ? 5000 : 0);

        long least = (now(CLOCK_MONOTONIC) - after) / MS;

        ways[i % COUNT_OF(ways)]();
        CHECK(ticks >= least && ticks <= (now(CLOCK_MONOTONIC) - before) / MS);
    }
}

static void post(union sigval semaphore)
{
    sem_post(semaphore.sival_ptr);
}

COUNTED(timer_starts_threads)
{
    static sem_t posted;

    sem_init(&posted, 0, 0);
    start_timer(&(struct sigevent){.sigev_notify = SIGEV_THREAD,
                                   .sigev_notify_function = post,
                                   .sigev_value.sival_ptr = &posted},
                5 * MS);
    for (int i = 0; i < 3; i++)
        CHECK(sem_wait(&posted) == 0);
}

static void *work_for_a_while(void *unused)
{
    for (volatile long i = 0; ticks < 100; i++)
        continue;
    return unused;
}

/* Under --stable this thread waits for its turn through several periods. */
COUNTED(fast_timer_counts_no_period_twice)
{
    long before = now(CLOCK_MONOTONIC), period = MS / 5;
    pthread_t thread;

    handle(SIGALRM, count_ticks, 0);
    change_mask(SIG_BLOCK, SIGALRM);
    CHECK(pthread_create(&thread, NULL, work_for_a_while, NULL) == 0);
    start_timer(NULL, period);
    while (ticks < 100)
        take_by_handler();
    CHECK(ticks <= (now(CLOCK_MONOTONIC) - before) / period);
    CHECK(pthread_join(thread, NULL) == 0);
}

/* Under --stable a call that the engine cannot try gives the timer back to the kernel. */
COUNTED(timer_signal_outlasts_a_call_that_blocks)
{
    int semaphores = semget(IPC_PRIVATE, 1, 0600);
    sigset_t pending;

    change_mask(SIG_BLOCK, SIGALRM);
    start_timer(NULL, 200 * MS);
    do
        usleep(10000);
    while (sigpending(&pending) == 0 && !sigismember(&pending, SIGALRM));
    CHECK(semtimedop(semaphores, &(struct sembuf){.sem_op = -1}, 1, &(struct timespec){0, MS}) < 0);
    CHECK(semctl(semaphores, 0, IPC_RMID) == 0);
    CHECK(sigtimedwait(&alarm_only, NULL, &(struct timespec){0}) == SIGALRM);
}

COUNTED(copies_of_a_timerfd_are_one_timer)
{
    int fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK), copy = dup(fd);
    struct itimerspec every = {{0, MS}, {0, MS}}, left;
    uint64_t expirations;

    CHECK(timerfd_settime(fd, 0, &every, NULL) == 0);
    CHECK(timerfd_gettime(copy, &left) == 0);
    CHECK(left.it_interval.tv_sec == 0 && left.it_interval.tv_nsec == MS);
    usleep(5000);
    CHECK(read(copy, &expirations, sizeof(expirations)) == 8 && expirations >= 5);

    pid_t child = fork();

    if (child == 0) {
        usleep(5000);
        CHECK(read(fd, &expirations, sizeof(expirations)) == 8 && expirations >= 5);
        CHECK(timerfd_settime(fd, 0, &(struct itimerspec){0}, &left) == 0);
        _exit(left.it_interval.tv_nsec != MS);
    }
    CHECK(status_of(child) == 0);
    usleep(5000);
    CHECK(read(fd, &expirations, sizeof(expirations)) < 0 && errno == EAGAIN);
    CHECK(timerfd_gettime(fd, &left) == 0 && left.it_interval.tv_sec == 0);
}
