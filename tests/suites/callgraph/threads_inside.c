/* Functions that have their work done elsewhere. A step of a loop takes two instructions. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT static __attribute__((noinline, used))

static inline __attribute__((always_inline)) void spin(long steps)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(steps)::"memory");
}

static sem_t wanted, done;
static volatile long task;
static const char *way;
static jmp_buf escape;

static void *work_once(void *unused)
{
    spin(5000000);
    return unused;
}

static void *serve(void *unused)
{
    while (sem_wait(&wanted) == 0) {
        spin(task);
        sem_post(&done);
    }
    return unused;
}

static void *serve_without_sleep(void *unused)
{
    for (;; task = 0) {
        while (!task)
            __asm__ volatile("pause");
        spin(task);
    }
    return unused;
}

static void have_done(long steps)
{
    task = steps;
    if (strcmp(way, "pool") == 0) {
        sem_post(&wanted);
        sem_wait(&done);
    }
    while (strcmp(way, "spinning") == 0 && task)
        __asm__ volatile("pause");
}

KEPT void inner(void)
{
    spin(100000);
    if (strcmp(way, "escape") == 0)
        longjmp(escape, 1);
}

KEPT void solve(const char *program)
{
    pthread_t thread;

    spin(1000000);
    if (!setjmp(escape))
        inner();
    spin(1000000);
    if (strcmp(way, "thread") == 0 && pthread_create(&thread, NULL, work_once, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(way, "program") == 0 && fork() == 0)
        execl(program, program, "child", NULL);
    wait(NULL);
    have_done(5000000);
}

int main(int argc, char **argv)
{
    pthread_t thread;

    way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "child") == 0)
        return work_once(NULL) != NULL;
    sem_init(&wanted, 0, 0);
    sem_init(&done, 0, 0);
    if (strcmp(way, "pool") == 0 || strcmp(way, "spinning") == 0)
        pthread_create(&thread, NULL, *way == 'p' ? serve : serve_without_sleep, NULL);
    have_done(30000000);
    solve(argv[0]);
    have_done(30000000);
    way = "";
    inner();
    return 0;
}
