/*
 * Runs hot(), which touches 300 pages again and again, from somewhere else than its file.
 *
 *   moved memfd ROUNDS  from a copy of the whole program in a memfd
 *   moved copy ROUNDS   from anonymous memory at the same address, as for huge pages
 *   moved other ROUNDS  that memory holds another function, so the name would be false
 *   moved here ROUNDS   from the file
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "pages.h"

#define OWN_PAGE __attribute__((noinline, aligned(4096)))

static OWN_PAGE void hot(volatile char *memory)
{
    for (long i = 0; i < 300; i++)
        memory[i << 16] = 1;
}

static OWN_PAGE void other(volatile char *memory)
{
    for (long i = 299; i >= 0; i--)
        memory[i << 16] = 2;
}

static OWN_PAGE int replace_hot(const void *code)
{
    void *copy = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mremap(memcpy(copy, code, 4096), 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, (void *)hot);
    return mprotect((void *)hot, 4096, PROT_READ | PROT_EXEC);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    if (strcmp(argv[1], "memfd") == 0) {
        int fd = memfd_create("packed", 0);

        sendfile(fd, open("/proc/self/exe", O_RDONLY), NULL, 1 << 30);
        return fexecve(fd, (char *[]){"packed", "here", argv[2], NULL}, environ);
    }
    if (strcmp(argv[1], "here") != 0 && replace_hot(*argv[1] == 'c' ? (void *)hot : (void *)other))
        return 1;
    puts("ready");
    fflush(stdout);
    for (long rounds = strtol(argv[2], NULL, 10); rounds; rounds--) {
        volatile char *memory = fresh_pages(300);

        hot(memory);
        munmap((void *)memory, 300 << 16);
        usleep(100000);
    }
    return 0;
}
