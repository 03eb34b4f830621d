/* Calls functions a known number of times. The first argument says how; calls.bats has the uses. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))

static volatile long sink;

KEPT static void work(void)
{
    sink++;
}

KEPT static void p(void)
{
    sink += 2;
}

KEPT static void never(void)
{
    sink += 3;
}

KEPT static void calls_at_its_tail(void)
{
    sink += 4;
    work();
}

static inline __attribute__((always_inline)) void inlined(void)
{
    sink += 5;
}

#ifdef __x86_64__
/* The first loop's head is the function's entry, and the kernel cannot step over a lock prefix. */
void spins(long rounds);
void locks(volatile long *word);
__asm__(".text; .type spins, @function; spins: dec %rdi; jnz spins; ret; .size spins, . - spins;"
        ".type locks, @function; locks: lock incq (%rdi); ret; .size locks, . - locks");
#endif

KEPT static void *repeat(void *times)
{
    for (long i = 0; i < (long)times; i++)
        work();
    return NULL;
}

static void start_threads(int count)
{
    pthread_t threads[3];

    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, repeat, (void *)100) != 0)
            abort();
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* work() runs 300 times in threads, 10 times in a child, and 1007 times in what that executes. */
static void start_tasks(char *program)
{
    start_threads(3);

    pid_t child = fork();
    if (child < 0)
        abort();
    if (child == 0) {
        repeat((void *)10);
        execl(program, program, NULL);
        abort();
    }
    waitpid(child, NULL, 0);
}

static void load(const char *path)
{
    void (*plugged)(void) = (void (*)(void))dlsym(dlopen(path, RTLD_NOW), "plugged");

    for (int i = 0; i < 9; i++)
        plugged();
}

/* For each line of input, it calls work() 100 times: itself, or for "thread" in a new thread. */
static void serve(void)
{
    char line[16];

    while (puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof(line), stdin)) {
        if (*line == 't')
            start_threads(1);
        else
            repeat((void *)100);
    }
}

static void call_each(void)
{
    repeat((void *)1000);
    for (int i = 0; i < 7; i++) {
        calls_at_its_tail();
        p();
        inlined();
        sink += getppid();
#ifdef __x86_64__
        spins(50);
        locks(&sink);
#endif
    }
}

int main(int argc, char **argv)
{
    if (argc == 1)
        call_each();
    else if (strcmp(argv[1], "tasks") == 0)
        start_tasks(argv[0]);
    else if (strcmp(argv[1], "serve") == 0)
        serve();
    else
        load(argv[1]);
    return 0;
}
