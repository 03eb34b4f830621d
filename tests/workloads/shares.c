/*
 * Programs whose profiles are known.
 *
 *   shares pages          three functions touch 9,000, 2,000 and 1,000 pages, under one caller
 *   shares threads        the same, each in a thread of a forked child
 *   shares time [ROUNDS]  two functions spend CPU time 3:1
 *   shares sort           libc's qsort() calls back a function that touches 1,000 pages
 *   shares plugin FILE... loads each library, and has its `touch` touch 500 pages
 *   shares clock          reads the clock, in the vDSO
 *   shares jit NAME       a copy of a function in anonymous memory touches 700 pages
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define TOUCH(memory, pages)                                                                       \
    for (long page = 0; page < (pages); page++)                                                    \
    (memory)[page << 16] = 1

static volatile char *fresh(long pages)
{
    size_t size = (size_t)pages << 16;
    void *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static APART void *many(void *unused)
{
    volatile char *memory = fresh(9000);
    TOUCH(memory, 9000);
    return unused;
}
static APART void *some(void *unused)
{
    volatile char *memory = fresh(2000);
    TOUCH(memory, 2000);
    return unused;
}
static APART void *few(void *unused)
{
    volatile char *memory = fresh(1000);
    TOUCH(memory, 1000);
    return unused;
}

static APART int all_three(void)
{
    return many(NULL) || some(NULL) || few(NULL);
}

static int in_threads(void)
{
    void *(*const functions[])(void *) = {many, some, few};
    pthread_t threads[3];

    if (fork())
        return wait(NULL) < 0;
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, functions[i], NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

/* Each step waits for a multiplication, so where the loop lies makes no difference to its speed. */
#define SPIN(steps)                                                                                \
    for (unsigned long i = 0, x = 3; i < (steps); i++) {                                           \
        x *= x;                                                                                    \
        __asm__ volatile("" : "+r"(x));                                                            \
    }

static APART void longer(void)
{
    SPIN(3000000)
}

static APART void shorter(void)
{
    SPIN(1000000)
}

static APART int compare(const void *a, const void *b)
{
    return few(NULL) != NULL || a == b;
}

static APART int sort(void)
{
    int pair[] = {2, 1};

    qsort(pair, 2, sizeof(pair[0]), compare);
    return pair[0] + pair[1] != 3;
}

static int use_plugins(char **paths)
{
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        void (*touch)(volatile char *, long) = library ? dlsym(library, "touch") : NULL;

        if (!touch)
            return 1;
        touch(fresh(500), 500);
        dlclose(library);
    }
    return 0;
}

static APART void template(volatile char *memory)
{
    TOUCH(memory, 700);
}

static int compile(const char *name)
{
    enum { SIZE = 256 };
    char path[64];
    char *code =
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

    FILE *map = fopen(path, "w");
    if (!map || fprintf(map, "%lx %x %s\n", (unsigned long)code, SIZE, name) < 0 ||
        fclose(map) != 0)
        return 1;
    memcpy(code, (const void *)template, SIZE);
    __builtin___clear_cache(code, code + SIZE);
    ((void (*)(volatile char *))code)(fresh(700));
    return puts(path) < 0;
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    struct timespec now;
    int status = 0;

    if (strcmp(what, "pages") == 0)
        status = all_three();
    else if (strcmp(what, "threads") == 0)
        status = in_threads();
    else if (strcmp(what, "sort") == 0)
        status = sort();
    else if (strcmp(what, "plugin") == 0)
        status = use_plugins(argv + 2);
    else if (strcmp(what, "jit") == 0)
        status = compile(argv[2]);
    for (long i = 0; strcmp(what, "clock") == 0 && i < 3000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    for (long i = argc > 2 ? strtol(argv[2], NULL, 10) : 200; strcmp(what, "time") == 0 && i; i--) {
        longer();
        shorter();
    }
    return fflush(stdout) || status;
}
