/* Calls that wait, and timers. Under --stable the engine does most of this in the kernel's place.
 */
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

#include "scenario.h"

enum { LARGE = 3 << 20 };

static volatile sig_atomic_t signals;
static int ends[2];
static char bytes[LARGE];

static struct timespec soon(clockid_t clock)
{
    long time = now(clock) + 2 * MS;

    return (struct timespec){time / (1000 * MS), time % (1000 * MS)};
}

static void count_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    signals++;
}

static void *sleep_for_good(void *unused)
{
    sigset_t all;

    sigfillset(&all);
    for (;;)
        sigsuspend(&all);
    return unused;
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

/* A thread that is alone leaves its waits to the kernel. The other takes no signal. */
static void get_company(void)
{
    sigset_t all, old;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &old);
    start(sleep_for_good, NULL);
    sigprocmask(SIG_SETMASK, &old, NULL);
}

#define TIMES_OUT(condition)                                                                       \
    do {                                                                                           \
        long began = now(CLOCK_MONOTONIC);                                                         \
        CHECK(condition);                                                                          \
        CHECK(now(CLOCK_MONOTONIC) - began >= 2 * MS);                                             \
    } while (0)

static long futex_until(int *word, int flags, struct timespec time)
{
    return syscall(SYS_futex, word, FUTEX_WAIT_BITSET | flags, *word, &time, NULL, ~0);
}

static int sleep_until(clockid_t clock)
{
    struct timespec time = soon(clock);

    return clock_nanosleep(clock, TIMER_ABSTIME, &time, NULL);
}

COUNTED(each_timeout_shows_on_the_clock)
{
    struct timespec time = {0, 2 * MS};
    struct timeval left = {0, 2000};
    int word = 0, poller = epoll_create1(0), set = semget(IPC_PRIVATE, 1, 0600);
    sigset_t none;
    fd_set readable;

    get_company();
    sigemptyset(&none);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 20000}, sizeof(left)) ==
          0);
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    TIMES_OUT(nanosleep(&time, NULL) == 0);
    TIMES_OUT(sleep_until(CLOCK_MONOTONIC) == 0);
    TIMES_OUT(sleep_until(CLOCK_REALTIME) == 0);
    TIMES_OUT(poll(&(struct pollfd){ends[0], POLLIN}, 1, 2) == 0);
#ifdef SYS_select
    TIMES_OUT(syscall(SYS_select, ends[0] + 1, &readable, NULL, NULL, &left) == 0);
#else
    TIMES_OUT(select(ends[0] + 1, &readable, NULL, NULL, &left) == 0);
#endif
    CHECK(!FD_ISSET(ends[0], &readable) && left.tv_usec == 0);
    TIMES_OUT(epoll_pwait(poller, &(struct epoll_event){0}, 1, 2, &none) == 0);
    TIMES_OUT(sigtimedwait(&none, NULL, &time) < 0 && errno == EAGAIN);
    TIMES_OUT(read(ends[0], bytes, 1) < 0 && errno == EAGAIN);
    TIMES_OUT(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &time) < 0 && errno == ETIMEDOUT);
    TIMES_OUT(futex_until(&word, 0, soon(CLOCK_MONOTONIC)) < 0 && errno == ETIMEDOUT);
    TIMES_OUT(futex_until(&word, FUTEX_CLOCK_REALTIME, soon(CLOCK_REALTIME)) < 0);
    TIMES_OUT(semtimedop(set, &(struct sembuf){0, -1}, 1, &time) < 0 && errno == EAGAIN);
    semctl(set, 0, IPC_RMID);
}

COUNTED(calls_that_fail_instead_of_waiting)
{
    int word = 1, datagrams = socket(AF_UNIX, SOCK_DGRAM, 0);

    get_company();
    CHECK(pipe(ends) == 0);
    CHECK(read(ends[0], bytes, 0) == 0);
    CHECK(read(ends[1], bytes, 1) < 0 && errno == EBADF);
    CHECK(write(ends[0], bytes, LARGE) < 0 && errno == EBADF);
    CHECK(recv(ends[0], bytes, 1, 0) < 0 && errno == ENOTSOCK);
    CHECK(accept(datagrams, NULL, NULL) < 0 && errno == EOPNOTSUPP);
    CHECK(read(epoll_create1(0), bytes, 8) < 0 && errno == EINVAL);
    CHECK(read(eventfd(0, 0), bytes, 4) < 0 && errno == EINVAL);
    CHECK(nanosleep(&(struct timespec){0, 1000 * MS}, NULL) < 0 && errno == EINVAL);
    CHECK(syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL) < 0 && errno == EAGAIN);
    CHECK(syscall(SYS_futex, PAGE, FUTEX_WAIT, 0, NULL) < 0 && errno == EFAULT);
    CHECK(wait(NULL) < 0 && errno == ECHILD);
    CHECK(mkfifo("fifo", 0600) == 0);

    int fifo = open("fifo", O_RDONLY | O_NONBLOCK);
    CHECK(fcntl(fifo, F_SETFL, 0) == 0 && read(fifo, bytes, 1) == 0);
}

/* For the last page of it, poll already says that the pipe is full. */
COUNTED(pipe_filled_to_the_brim)
{
    get_company();
    CHECK(pipe(ends) == 0);
    for (int left = fcntl(ends[1], F_GETPIPE_SZ); left; left -= 64)
        CHECK(write(ends[1], bytes, 64) == 64);
}

static void *add_up_input(void *total)
{
    unsigned char part[5000];
    unsigned long *sum = total;

    for (ssize_t size; (size = read(ends[0], part, sizeof(part))) > 0;)
        for (ssize_t i = 0; i < size; i++)
            *sum = *sum * 3 + part[i];
    return NULL;
}

static void write_much(void)
{
    struct iovec parts[] = {{bytes + 1, 300001}, {bytes, 0}, {bytes + 7, 400000}};
    unsigned long sum = 0;
    pthread_t reader = start(add_up_input, &sum);

    CHECK(write(ends[1], bytes, 500000) == 500000);
    CHECK(writev(ends[1], parts, COUNT_OF(parts)) == 700001);
    CHECK(!(fcntl(ends[1], F_GETFL) & O_NONBLOCK));
    close(ends[1]);
    pthread_join(reader, NULL);
    printf("%lx\n", sum);
}

COUNTED(long_writes_are_finished)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    for (size_t i = 0; i < 600000; i++)
        bytes[i] = (char)(i % 251);
    CHECK(pipe(ends) == 0);
    write_much();
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    write_much();
    if (bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0)
        return;
    CHECK(listen(listener, 1) == 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(connect(ends[1], (struct sockaddr *)&address, sizeof(address)) == 0);
    ends[0] = accept(listener, NULL, NULL);
    write_much();
}

static void *write_after_signal(void *unused)
{
    change_mask(SIG_BLOCK, SIGALRM);
    while (signals < 2)
        usleep(200);
    CHECK(write(ends[1], "x", 1) == 1);
    return unused;
}

COUNTED(signals_end_or_restart_waits)
{
    struct timespec left;
    sem_t never;

    get_company();
    sem_init(&never, 0, 0);
    CHECK(pipe(ends) == 0);
    handle(SIGALRM, count_signal, 0);
    ualarm(2000, 2000);
    CHECK(read(ends[0], bytes, 1) < 0 && errno == EINTR);
    CHECK(sem_wait(&never) < 0 && errno == EINTR);
    CHECK(pause() < 0 && errno == EINTR);

    ssize_t written = write(ends[1], bytes, LARGE);
    CHECK(written > 0 && written < LARGE && read(ends[0], bytes, LARGE) == written);
    handle(SIGALRM, count_signal, SA_RESTART);
    CHECK(poll(NULL, 0, -1) < 0 && errno == EINTR);
    CHECK(nanosleep(&(struct timespec){100, 0}, &left) < 0 && left.tv_sec > 50 &&
          left.tv_sec <= 100);
    signals = 0;
    start(write_after_signal, NULL);
    CHECK(read(ends[0], bytes, 1) == 1 && signals >= 2);
}

COUNTED(timers_of_each_kind)
{
    struct itimerspec every = {{0, MS}, {0, MS}}, old;
    struct itimerval left;
    int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    uint64_t expirations;
    timer_t timer;
    siginfo_t info;
    sigset_t set;

    CHECK(alarm(100) == 0 && getitimer(ITIMER_REAL, &left) == 0);
    CHECK(left.it_value.tv_sec > 50 && left.it_value.tv_sec <= 100);
    CHECK(alarm(0) > 50);
    CHECK(alarm(0) == 0);
    CHECK(timerfd_settime(fd, 0, &every, NULL) == 0);
    usleep(5000);
    CHECK(read(fd, &expirations, sizeof(expirations)) == 8 && expirations >= 5);
    CHECK(timerfd_gettime(fd, &old) == 0 && old.it_interval.tv_nsec == MS);
    /* The timer outlives the descriptor by which it was set. */
    int copy = dup(fd);
    CHECK(close(fd) == 0 && read(copy, bytes, 8) == 8 && read(copy, bytes, 8) == 8);

    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    change_mask(SIG_BLOCK, SIGALRM);
    CHECK(timer_create(CLOCK_REALTIME, NULL, &timer) == 0);
    TIMES_OUT(timer_settime(timer, TIMER_ABSTIME,
                            &(struct itimerspec){.it_value = soon(CLOCK_REALTIME)}, NULL) == 0 &&
              sigwaitinfo(&set, &info) == SIGALRM);
    CHECK(info.si_code == SI_TIMER);
    handle(SIGALRM, count_signal, 0);
    change_mask(SIG_UNBLOCK, SIGALRM);
    ualarm(1000, 0);
    while (!signals)
        continue;
}

HELPER(wait_to_be_killed)
{
    pause();
}

static void set_alarm_and_exec(void)
{
    ualarm(100000, 0);
    become("wait_to_be_killed");
}

COUNTED(alarm_outlives_exec)
{
    CHECK(status_of_running(set_alarm_and_exec) == 128 + SIGALRM);
}

static void *wait_on_word(void *word)
{
    CHECK(syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 0, NULL) == 0);
    return NULL;
}

/* Exits with 1 if the waiters are not where they were put. */
static void move_and_wake_waiters(void)
{
    static int words[3];
    pthread_t threads[3];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = start(wait_on_word, words);
    for (long moved = 0; moved < 3; sched_yield())
        moved += syscall(SYS_futex, words, FUTEX_CMP_REQUEUE_PRIVATE, 0, 3, words + 1, 0);
    if (syscall(SYS_futex, words, FUTEX_WAKE_PRIVATE, 3) != 0 ||
        syscall(SYS_futex, words + 1, FUTEX_WAKE_PRIVATE, 1) != 1 ||
        syscall(SYS_futex, words + 2, FUTEX_WAKE_OP_PRIVATE, 1, 2, words + 1,
                FUTEX_OP(FUTEX_OP_SET, 7, FUTEX_OP_CMP_EQ, 0)) != 2)
        _exit(1);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK(words[1] == 7);
}

/*
 * A wake-up that was meant for an earlier wait can come late. The kernel then silently puts that
 * waiter back at the word that it began with, so such a round says nothing and is made again.
 */
COUNTED(futex_waiters_are_moved_and_woken)
{
    int status = 1;

    for (int round = 0; round < 8 && status == 1; round++)
        status = status_of_running(move_and_wake_waiters);
    CHECK(status == 0);
}

static void *lock_and_exit(void *mutex)
{
    pthread_mutex_lock(mutex);
    signals = 1;
    usleep(2000);
    return NULL;
}

COUNTED(owner_of_a_mutex_dies)
{
    for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; protocol++) {
        pthread_mutexattr_t attributes;
        pthread_mutex_t mutex;

        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
        pthread_mutexattr_setprotocol(&attributes, protocol);
        CHECK(pthread_mutex_init(&mutex, &attributes) == 0);
        signals = 0;
        start(lock_and_exit, &mutex);
        while (!signals)
            continue;
        CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
        pthread_mutex_consistent(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

/* Each has the semaphores at an address of its own. */
COUNTED(processes_wait_for_each_other)
{
    int fd = open("shared", O_RDWR | O_CREAT, 0600);

    CHECK(ftruncate(fd, PAGE) == 0 && mkfifo("fifo", 0600) == 0);
    CHECK(flock(fd, LOCK_EX) == 0 && lockf(fd, F_LOCK, 0) == 0);

    sem_t *pair = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(sem_init(pair, true, 0) == 0 && sem_init(pair + 1, true, 0) == 0);

    pid_t child = fork();
    if (child == 0) {
        pair = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        for (int i = 0; i < 50; i++)
            CHECK(sem_wait(pair) == 0 && sem_post(pair + 1) == 0);
        CHECK(flock(open("shared", O_RDWR), LOCK_EX) == 0 && lockf(fd, F_LOCK, 0) == 0);
        _exit(write(open("fifo", O_WRONLY), "done", 4) != 4);
    }
    for (int i = 0; i < 50; i++)
        CHECK(sem_post(pair) == 0 && sem_wait(pair + 1) == 0);
    usleep(1000);
    CHECK(flock(fd, LOCK_UN) == 0);
    usleep(1000);
    CHECK(lockf(fd, F_ULOCK, 0) == 0);
    CHECK(read(open("fifo", O_RDONLY), bytes, 9) == 4);
    CHECK(status_of(child) == 0);
}

COUNTED(child_stops_itself)
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        get_company();
        _exit(raise(SIGSTOP) + 3);
    }
    CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    CHECK(kill(child, SIGCONT) == 0 && status_of(child) == 3);
}

static void kill_self(void)
{
    get_company();
    raise(SIGKILL);
}

REFUSED(child_kills_itself, "SIGKILL")
{
    CHECK(status_of_running(kill_self) == 128 + SIGKILL);
}

COUNTED(no_file_is_from_the_future)
{
    struct stat status;

    for (int i = 0; i < 100; i++) {
        write_file("new", "x", 1, 0600);
        CHECK(stat("new", &status) == 0);
        CHECK(status.st_mtim.tv_sec * 1000 * MS + status.st_mtim.tv_nsec <= now(CLOCK_REALTIME));
    }
}
