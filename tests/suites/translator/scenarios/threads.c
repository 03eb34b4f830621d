/* Threads, and how they end. */
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "scenario.h"

static volatile int turn;

static void *spin(void *unused)
{
    for (;;)
        turn = 1;
    return unused;
}

static void *sleep_for_good(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 32 * PAGE);
    CHECK(pthread_create(&thread, &attributes, function, argument) == 0);
    return thread;
}

static int add_up(void *sum)
{
    for (int i = 0; i < 300; i++)
        *(volatile int *)sum += i;
    return 0;
}

/* pthread_join would take another path if the thread had already ended. */
STEPPED(threads_that_share_code)
{
    enum { THREADS = 4 };
    const int flags = CLONE_VM | CLONE_THREAD | CLONE_SIGHAND | CLONE_CHILD_CLEARTID;
    int sums[THREADS] = {0}, is_running[THREADS];

    for (int i = 0; i < THREADS; i++) {
        is_running[i] = 1;
        clone(add_up, map_pages(4, PROT_READ | PROT_WRITE) + 4 * PAGE, flags, &sums[i], NULL, NULL,
              &is_running[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        raw_call(SYS_futex, (long)&is_running[i], FUTEX_WAIT, 1);
        CHECK(sums[i] == 44850);
    }
}

static void *add_atomically(void *unused)
{
    for (int i = 0; i < 200000; i++)
        __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED);
    return unused;
}

COUNTED(atomic_additions)
{
    pthread_t other = start(add_atomically, NULL);

    add_atomically(NULL);
    pthread_join(other, NULL);
    CHECK(turn == 400000);
}

static void *wait_for_all(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

COUNTED(many_threads_at_once)
{
    static pthread_t threads[1200];
    pthread_barrier_t barrier;

    pthread_barrier_init(&barrier, NULL, COUNT_OF(threads));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = start(wait_for_all, &barrier);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void start_spinning_and_sleeping(void)
{
    start(sleep_for_good, NULL);
    start(spin, NULL);
    while (!turn)
        sched_yield();
}

COUNTED(exit_while_threads_run)
{
    start_spinning_and_sleeping();
    exit(3);
}

COUNTED(crash_while_threads_run)
{
    start_spinning_and_sleeping();
    __builtin_trap();
}

static void *exec_now(void *unused)
{
    (void)unused;
    execl("/absent", "absent", NULL);
    become("describe_start");
}

COUNTED(exec_from_a_second_thread)
{
    start_spinning_and_sleeping();
    pthread_join(start(exec_now, NULL), NULL);
}

static void *outlive(void *first)
{
    pthread_join(*(pthread_t *)first, NULL);
    CHECK(system("echo the first thread has ended") == 0); /* NOLINT(cert-env33-c) */
    return NULL;
}

COUNTED(first_thread_ends_first)
{
    static pthread_t first;

    first = pthread_self();
    start(outlive, &first);
    pthread_exit(NULL);
}

static void start_and_join(void)
{
    pthread_join(start(add_atomically, NULL), NULL);
}

static void *map_for_good(void *unused)
{
    for (;;)
        munmap(map_pages(1, PROT_READ | PROT_EXEC), PAGE);
    return unused;
}

COUNTED(fork_while_threads_run)
{
    start(map_for_good, NULL);
    for (int i = 0; i < 10; i++)
        CHECK(status_of_running(start_and_join) == 0);
}

static void *spawn_for_good(void *unused)
{
    for (;;) {
        pthread_detach(start(add_atomically, NULL));
        usleep(100);
    }
    return unused;
}

COUNTED(exit_while_threads_start)
{
    start(spawn_for_good, NULL);
    usleep(5000);
}

static void say(void *text)
{
    puts(text);
}

static void *read_until_cancelled(void *unused)
{
    int ends[2];
    char byte;

    CHECK(pipe(ends) == 0);
    pthread_cleanup_push(say, "cleaned up");
    CHECK(read(ends[0], &byte, 1) < 0);
    pthread_cleanup_pop(0);
    return unused;
}

COUNTED(cancellation)
{
    for (unsigned i = 0; i < 10; i++) {
        pthread_t thread = start(read_until_cancelled, NULL);
        void *result;

        usleep(i * 100);
        pthread_cancel(thread);
        CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
}

/* libc has each thread make the call, in the handler of a signal. */
COUNTED(changing_the_group_of_all_threads)
{
    start_spinning_and_sleeping();
    for (int i = 0; i < 10; i++)
        CHECK(setgid(getgid()) == 0);
}

static void *end_holding(void *mutex)
{
    pthread_mutex_lock(mutex);
    return NULL;
}

COUNTED(robust_mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutex_t mutex;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &attributes);
    pthread_join(start(end_holding, &mutex), NULL);
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
}
