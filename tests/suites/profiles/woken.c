/*
 * A server and a client share one CPU. The client sleeps for 20 ms, wakes the server, and spins
 * until that answers, 10 times over. The server may not preempt it, and so waits for the CPU.
 *
 * It prints how long the server has waited for a CPU by the kernel's count: over a stretch within
 * serve(), and from its start to its end.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pages.h"

enum { REQUESTS = 10 };

static int requests[2];
static volatile int answers;

static long time_on_run_queue(void)
{
    char text[100];
    FILE *file = fopen("/proc/thread-self/schedstat", "r");

    if (!file || !fgets(text, sizeof(text), file))
        exit(1);
    fclose(file);
    return strtol(strchr(text, ' '), NULL, 10);
}

static APART long serve(void)
{
    long before = time_on_run_queue();

    while (answers < REQUESTS && read(requests[0], &(char){0}, 1) == 1)
        answers++;
    return time_on_run_queue() - before;
}

static void *server(void *unused)
{
    pthread_setname_np(pthread_self(), "server");
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});

    long within = serve();

    /* A thread's figures can be read only while it lives. This sleep too ends in a wait. */
    usleep(300000);
    printf("[%ld, %ld]\n", within, time_on_run_queue());
    return unused;
}

static APART void ask(void)
{
    int before = answers;

    usleep(20000);
    if (write(requests[1], "", 1) != 1)
        exit(1);
    while (answers == before)
        continue;
}

int main(void)
{
    pthread_t thread;

    if (pipe(requests) < 0 || pthread_create(&thread, NULL, server, NULL))
        return 1;
    for (int i = 0; i < REQUESTS; i++)
        ask();
    return pthread_join(thread, NULL);
}
