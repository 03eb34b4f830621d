/*
 * Runs a copy of a function, which touches 70 pages, at one address twice. A jitdump calls it
 * "first" and then "second". With an argument, junk follows the first record.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "pages.h"

enum { SIZE = 256 };

struct header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t time, flags;
};

struct code_load {
    uint32_t kind, size;
    uint64_t time;
    uint32_t pid, tid;
    uint64_t vma, address, code_size, index;
    char name[8], code[SIZE];
};

static APART void template(volatile char *memory)
{
    for (long i = 0; i < 70; i++)
        memory[i << 16] = 1;
}

static int load_and_run(int dump, char *code, const char *name)
{
    struct code_load load = {.size = sizeof(load), .address = (uintptr_t)code, .code_size = SIZE};
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    load.time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    snprintf(load.name, sizeof(load.name), "%s", name);
    if (write(dump, &load, sizeof(load)) < 0)
        return 1;
    ((void (*)(volatile char *))code)(fresh_pages(70));
    return 0;
}

int main(int argc, char **argv)
{
    const struct header header = {0x4a695444, 1, .size = sizeof(header)};
    static const char junk[64];
    char path[32];
    char *code =
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    (void)argv;
    snprintf(path, sizeof(path), "jit-%d.dump", getpid());

    int dump = open(path, O_RDWR | O_CREAT, 0644);
    if (write(dump, &header, sizeof(header)) < 0 ||
        mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump, 0) == MAP_FAILED)
        return 1;
    memcpy(code, (const void *)template, SIZE);
    __builtin___clear_cache(code, code + SIZE);
    if (load_and_run(dump, code, "first"))
        return 1;
    return argc > 1 ? write(dump, junk, sizeof(junk)) < 0 : load_and_run(dump, code, "second");
}
