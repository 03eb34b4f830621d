/*
 * Programs whose true counts follow from their arguments.
 *
 *   known address               print the address of the variable that the others write
 *   known pages N               touch N fresh pages
 *   known calls N               call getppid() N times
 *   known sleeps N              sleep N times
 *   known writes N              write the variable N times
 *   known threads COUNT N       COUNT threads, named worker-0 and on, each write it N times
 *   known forks COUNT N         COUNT child processes each write it N times
 *   known tree DEPTH N          a chain of descendants; that at depth D writes it D x N times
 *   known waiters COUNT N       as `threads`, but all start, print "ready" and await a line
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH = 16 };

/* In .data: the kernel clears the start of .bss during exec, which a breakpoint would see. */
static volatile long watched __attribute__((aligned(8))) = 1;
static long writes_each;
static bool waits;
static pthread_barrier_t gate;

static void check(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static void write_watched(long times)
{
    for (long i = 0; i < times; i++)
        watched = i;
}

static void touch_pages(long count)
{
    size_t page = (size_t)getpagesize();
    size_t size = ((size_t)count + 1) * page;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    check(memory != MAP_FAILED, "mmap");
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < (size_t)count; i++)
        memory[i * page] = 1;
}

static void *work(void *number)
{
    char name[32];

    snprintf(name, sizeof(name), "worker-%ld", *(long *)number);
    prctl(PR_SET_NAME, name);
    for (int i = 0; waits && i < 2; i++)
        pthread_barrier_wait(&gate);
    write_watched(writes_each);
    return NULL;
}

static void await_input(void)
{
    pthread_barrier_wait(&gate);
    puts("ready");
    fflush(stdout);
    getchar();
    pthread_barrier_wait(&gate);
}

static void run_threads(long count)
{
    long batch = waits ? count : BATCH;
    pthread_t *threads = calloc((size_t)batch + 1, sizeof(*threads));
    long *numbers = calloc((size_t)batch + 1, sizeof(*numbers));

    check(threads && numbers, "calloc");
    pthread_barrier_init(&gate, NULL, (unsigned)count + 1);
    for (long first = 0; first < count; first += batch) {
        long started = 0;

        for (; started < batch && first + started < count; started++) {
            numbers[started] = first + started;
            check(!pthread_create(&threads[started], NULL, work, &numbers[started]), "thread");
        }
        if (waits)
            await_input();
        while (started)
            pthread_join(threads[--started], NULL);
    }
    free(threads);
    free(numbers);
}

static void run_forks(long count)
{
    for (long i = 0; i < count; i++) {
        pid_t child = fork();

        check(child >= 0, "fork");
        if (child == 0) {
            write_watched(writes_each);
            _exit(0);
        }
        waitpid(child, NULL, 0);
    }
}

static void run_tree(long levels)
{
    long depth = 0;

    while (depth < levels && fork() == 0)
        depth++;
    write_watched(depth * writes_each);
    wait(NULL);
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    writes_each = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    waits = strcmp(what, "waiters") == 0;
    if (strcmp(what, "address") == 0)
        printf("%p\n", (void *)&watched);
    else if (strcmp(what, "pages") == 0)
        touch_pages(count);
    else if (strcmp(what, "calls") == 0)
        while (count--)
            syscall(SYS_getppid);
    else if (strcmp(what, "sleeps") == 0)
        while (count--)
            usleep(1000);
    else if (strcmp(what, "writes") == 0)
        write_watched(count);
    else if (strcmp(what, "threads") == 0 || waits)
        run_threads(count);
    else if (strcmp(what, "forks") == 0)
        run_forks(count);
    else if (strcmp(what, "tree") == 0)
        run_tree(count);
    else
        return 2;
    return 0;
}
