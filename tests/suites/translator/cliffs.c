/* cliffs NAME: for the benchmark, does nothing but one thing that is hard for a translator. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PAGE ((size_t)4096)

enum { WRITABLE = PROT_READ | PROT_WRITE, RUNNABLE = PROT_READ | PROT_EXEC };

static void call(const uint8_t *code, long count, long *memory)
{
    void (*function)(long, long *);

    memcpy(&function, &code, sizeof(function));
    function(count, memory);
}

static uint8_t *map_pages(size_t count)
{
    return mmap(NULL, count * PAGE, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int file_of_one_page(void)
{
    int fd = memfd_create("page", 0);

    return ftruncate(fd, PAGE) == 0 ? fd : -1;
}

static void call_aligned_functions(void)
{
    enum { COUNT = 2000 };
    uint8_t *code = memset(map_pages(COUNT), 0xc3, COUNT * PAGE); /* ret */

    mprotect(code, COUNT * PAGE, RUNNABLE);
    for (size_t i = 0; i < (size_t)1000 * COUNT; i++)
        call(code + i % COUNT * PAGE, 0, NULL);
}

static void add_code_between_mprotects(void)
{
    enum { PAGES = 256, SIZE = 128 };
    uint8_t *code = map_pages(PAGES);

    for (size_t count = 0; count < 3000; count++) {
        mprotect(code, PAGES * PAGE, WRITABLE);
        memset(code + count * SIZE, 0x90, SIZE / 4); /* nop */
        code[count * SIZE + SIZE / 4] = 0xc3;
        mprotect(code, PAGES * PAGE, RUNNABLE);
        for (size_t i = count % 4; i <= count; i += 4)
            call(code + i * SIZE, 0, NULL);
    }
}

static void read_clock(void)
{
    for (int i = 0; i < 3000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
}

static void map_files(void)
{
    for (int i = 0; i < 20000; i++) {
        int fd = file_of_one_page();

        if (mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED || close(fd) != 0)
            _exit(1);
    }
}

static void run_code_mapped_twice(void)
{
    /* 1: add %rdi, %rax; mov %rax, (%rsi); dec %rdi; jnz 1b; ret */
    static const uint8_t loop[] = {0x48, 0x01, 0xf8, 0x48, 0x89, 0x06,
                                   0x48, 0xff, 0xcf, 0x75, 0xf5, 0xc3};
    int fd = file_of_one_page();

    memcpy(mmap(NULL, PAGE, WRITABLE, MAP_SHARED, fd, 0), loop, sizeof(loop));
    call(mmap(NULL, PAGE, RUNNABLE, MAP_SHARED, fd, 0), 200000000, &(long){0});
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cliffs[] = {{"aligned", call_aligned_functions},
                  {"mprotect", add_code_between_mprotects},
                  {"clock", read_clock},
                  {"files", map_files},
                  {"twice", run_code_mapped_twice}};

    for (size_t i = 0; argc == 2 && i < sizeof(cliffs) / sizeof(*cliffs); i++)
        if (strcmp(argv[1], cliffs[i].name) == 0) {
            cliffs[i].run();
            return 0;
        }
    return 2;
}
