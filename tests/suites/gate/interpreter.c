/*
 * interpreter FOLDER OUTER INNER: runs two functions of a script as Python 3.12 would, each through
 * generated code that it names in a map. `outer` spins before and after it calls `inner`.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void body(long);
typedef void trampoline(long rounds, body *called);

/* sub $8,%rsp; call *%rsi; add $8,%rsp; ret */
static const unsigned char code[] = {0x48, 0x83, 0xec, 8, 0xff, 0xd6, 0x48, 0x83, 0xc4, 8, 0xc3};
static trampoline *inner;
static long inner_rounds;

static __attribute__((noinline)) void spin(long rounds)
{
    __asm__ volatile("1: loop 1b" : "+c"(rounds));
}

static void run_outer(long rounds)
{
    spin(rounds);
    inner(inner_rounds, spin);
    spin(rounds);
}

static trampoline *generate(FILE *map, const char *name, const char *folder)
{
    void *at = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    fprintf(map, "%lx %zx py::%s:%s/job.py\n", (unsigned long)at, sizeof(code), name, folder);
    return (trampoline *)memcpy(at, code, sizeof(code));
}

int main(int argc, char **argv)
{
    char path[64];

    snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

    FILE *map = argc == 4 ? fopen(path, "w") : NULL;
    FILE *maps = map ? fopen("maps", "a") : NULL;
    if (!maps)
        return 1;
    setlinebuf(map);
    fprintf(maps, "%s\n", path);
    inner = generate(map, "Reader.inner", argv[1]);
    inner_rounds = strtol(argv[3], NULL, 10);
    generate(map, "outer", argv[1])(strtol(argv[2], NULL, 10), run_outer);
    return fclose(map) | fclose(maps);
}
