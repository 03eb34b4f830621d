/* The address space: a program's own choice of addresses, locks, and calls that wait. */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "scenario.h"

enum { WRITABLE = PROT_READ | PROT_WRITE, NEW = MAP_PRIVATE | MAP_ANONYMOUS };

#define MIB ((intptr_t)1 << 20)

static char *near_own_code(intptr_t distance)
{
    intptr_t code = (intptr_t)getauxval(AT_ENTRY);

    return (char *)(code - code % (2 * MIB) + distance); /* NOLINT(performance-no-int-to-ptr) */
}

static bool is_listed(const char *start, size_t size)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512], *rest;
    bool is_found = false;

    while (fgets(line, sizeof(line), maps)) {
        uintptr_t low = strtoul(line, &rest, 16), high = strtoul(rest + 1, NULL, 16);

        is_found |= (uintptr_t)start < high && (uintptr_t)start + size > low;
    }
    fclose(maps);
    return is_found;
}

/* Runs code that is new to the engine, so that its cache has to grow. */
static void run_new_code(int functions)
{
#ifdef __aarch64__
    static const uint32_t bytes[] = {0xd65f03c0}; /* ret */
#else
    static const uint8_t bytes[] = {0x90, 0xc3}; /* nop; ret */
#endif
    size_t size = (size_t)functions * sizeof(bytes);
    char *code = (char *)map_pages(size / PAGE + 1, WRITABLE | PROT_EXEC);

    for (char *at = code; at < code + size; at += sizeof(bytes)) {
        memcpy(at, bytes, sizeof(bytes));
        __builtin___clear_cache(at, at + sizeof(bytes));
        call_code(at);
    }
}

/* As LuaJIT looks for room. What looks free must be given, and must then show. */
COUNTED(hints_around_the_program)
{
    for (intptr_t away = -1536 * MIB; away < -64 * MIB; away += 2 * MIB) {
        char *hint = near_own_code(away);

        if ((intptr_t)hint < MIB || is_listed(hint, 16 * PAGE))
            continue;
        CHECK(mmap(hint, 16 * PAGE, WRITABLE, NEW, -1, 0) == hint);
        CHECK(away % (64 * MIB) || is_listed(hint, PAGE));
        CHECK(munmap(hint, 16 * PAGE) == 0);
    }
}

/* As PHP places its compiled code. */
COUNTED(fixed_mapping_below_the_program)
{
    for (int i = 0; i < 3; i++) {
        char *start = near_own_code(-(340 + i * 600) * MIB);

        if ((intptr_t)start < MIB || is_listed(start, 300 * MIB))
            continue;
        CHECK(mmap(start, 300 * MIB, WRITABLE, NEW | MAP_FIXED | MAP_NORESERVE, -1, 0) == start);
        run_new_code(100);
        for (intptr_t at = 0; at < 300 * MIB; at += MIB)
            CHECK(start[at] == 0);
    }
}

COUNTED(mappings_where_the_cache_would_grow)
{
    for (intptr_t away = -341 * MIB; away < -200 * MIB; away += 2 * MIB)
        if ((intptr_t)near_own_code(away) > MIB)
            CHECK(mmap(near_own_code(away), PAGE, WRITABLE, NEW, -1, 0) != MAP_FAILED);
    run_new_code(40000);
}

COUNTED(maps_read_again)
{
    static char text[1 << 16];
    int fd = open("/proc/self/maps", O_RDONLY);
    void *address = (void *)0x12340000; /* NOLINT(performance-no-int-to-ptr) */

    CHECK(mmap(address, PAGE, PROT_READ, NEW | MAP_FIXED, -1, 0) == address);
    CHECK(pread(fd, text, sizeof(text) - 1, 0) > 0 && strstr(text, "12340000-"));
    CHECK(read(fd, text, sizeof(text) - 1) > 0);
    munmap(address, PAGE);
    lseek(fd, 0, SEEK_SET);
    memset(text, 0, sizeof(text));
    CHECK(read(fd, text, sizeof(text) - 1) > 0 && !strstr(text, "12340000-"));
}

static bool is_resident(void *page)
{
    unsigned char state = 0;

    return mincore(page, PAGE, &state) == 0 && state & 1;
}

static void *do_nothing(void *argument)
{
    return argument;
}

COUNTED(locking_all_memory)
{
    uint8_t *before = map_pages(1, WRITABLE);
    pthread_attr_t small_stack;
    pthread_t thread;

    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 * MIB, 8 * MIB}) != 0)
        skip("the limit on locked memory is too low");
    CHECK(getuid() || setuid(65534) == 0);
    CHECK(mlockall(0) < 0 && errno == EINVAL);
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    CHECK(is_resident(before) && is_resident(map_pages(1, WRITABLE)));
    CHECK(mmap(NULL, 8 * MIB, WRITABLE, NEW, -1, 0) == MAP_FAILED && errno == EAGAIN);
    CHECK((intptr_t)sbrk(8 * MIB) == -1);
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 32 * PAGE);
    CHECK(pthread_create(&thread, &small_stack, do_nothing, NULL) == 0);
    pthread_join(thread, NULL);
    CHECK(munlockall() == 0 && !is_resident(map_pages(4096, WRITABLE)));
    CHECK(mlockall(MCL_CURRENT) < 0 && errno == ENOMEM);
}

static int watch_faults(const uint8_t *pages, size_t count, uint64_t features)
{
    enum { USER_MODE_ONLY = 1 };
    int fd = (int)syscall(SYS_userfaultfd, O_NONBLOCK | USER_MODE_ONLY);
    struct uffdio_register range = {{(uintptr_t)pages, count * PAGE}, UFFDIO_REGISTER_MODE_MISSING};

    if (ioctl(fd, UFFDIO_API, &(struct uffdio_api){UFFD_API, features}) != 0 ||
        ioctl(fd, UFFDIO_REGISTER, &range) != 0)
        skip("needs userfaultfd");
    return fd;
}

static void read_event(int fd)
{
    struct uffd_msg message;

    CHECK(poll(&(struct pollfd){fd, POLLIN}, 1, -1) == 1);
    CHECK(read(fd, &message, sizeof(message)) == sizeof(message));
}

/* It maps memory and runs new code before each event, while the other thread waits for it. */
static void *monitor(void *fd)
{
    for (;;) {
        poll(&(struct pollfd){*(int *)fd, POLLIN}, 1, -1);
        run_new_code(1);
        read_event(*(int *)fd);
    }
    return NULL;
}

COUNTED(calls_that_wait_for_a_userfaultfd)
{
    static int fd;
    uint8_t *pages = map_pages(4, WRITABLE | PROT_EXEC);
    pthread_t thread;

    fd = watch_faults(
        pages, 4, UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMAP | UFFD_FEATURE_EVENT_REMOVE);
    pthread_create(&thread, NULL, monitor, &fd);
    CHECK(madvise(pages, PAGE, MADV_DONTNEED) == 0);
    CHECK(mremap(pages, PAGE, 9 * PAGE, MREMAP_MAYMOVE) != MAP_FAILED);
    CHECK(mmap(pages + PAGE, PAGE, WRITABLE, NEW | MAP_FIXED, -1, 0) == pages + PAGE);
    CHECK(munmap(pages + 2 * PAGE, PAGE) == 0);
}

static void *touch(void *page)
{
    /* A call through memory stops in the middle of what the engine has made of it. */
    (*(void (**)(void))page)();
    return page;
}

static void start_thread_that_waits_for_a_page(void)
{
    uint8_t *page = map_pages(1, WRITABLE);
    int fd = watch_faults(page, 1, 0);
    pthread_t thread;

    pthread_create(&thread, NULL, touch, page);
    read_event(fd);
}

COUNTED(exit_while_a_thread_waits_for_a_page)
{
    start_thread_that_waits_for_a_page();
}

COUNTED(killed_while_waiting_for_a_page)
{
    uint8_t *page = map_pages(1, WRITABLE);

    watch_faults(page, 1, 0);
    ualarm(20000, 0);
    touch(page);
}

static void *map_run_and_unmap(void *unused)
{
    for (int i = 0; i < 1500; i++) {
        uint8_t *code = map_pages(1, WRITABLE | PROT_EXEC);

        memcpy(code, (uint8_t[]){0xb8, (uint8_t)i, 0, 0, 0, 0xc3}, 6); /* mov $i, %eax; ret */
        CHECK(call_code(code) == (uint8_t)i);
        munmap(code, PAGE);
    }
    return unused;
}

COUNTED(threads_that_reuse_each_others_addresses)
{
    pthread_t threads[4];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, map_run_and_unmap, NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}
