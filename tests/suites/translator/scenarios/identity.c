/* What a program can learn about itself, and the limits that it runs under. */
#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <float.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>

#include "scenario.h"

extern char end;

static void print_file(const char *path)
{
    char bytes[4096];

    fwrite(bytes, 1, read_file(path, bytes, sizeof(bytes)), stdout);
}

static void print_link(int at, const char *path)
{
    char target[4096] = "";

    CHECK(readlinkat(at, path, target, sizeof(target) - 1) > 0);
    puts(target);
}

COUNTED(own_file_and_names)
{
    struct stat by_path, by_link;
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/exe", getpid());
    print_link(AT_FDCWD, path);
    print_link(AT_FDCWD, "/proc/thread-self/exe");
    print_link(open("/proc/self", O_PATH), "exe");
    CHECK(readlink("/proc/self/exe", path, 3) == 3);
    CHECK(stat(own_path, &by_path) == 0 && stat("/proc/self/exe", &by_link) == 0);
    CHECK(by_path.st_ino == by_link.st_ino);
    CHECK(fstat(open("/proc/self/exe", O_RDONLY), &by_link) == 0);
    CHECK(by_path.st_ino == by_link.st_ino);
    print_file("/proc/self/cmdline");
    print_file("/proc/self/environ");
    print_file("/proc/self/comm");
    print_file("/proc/self/limits");
}

COUNTED(own_descriptors)
{
    DIR *folder = opendir("/proc/self/fd");

    CHECK(folder);
    for (const struct dirent *each; (each = readdir(folder));)
        puts(each->d_name);
    closedir(folder);
}

COUNTED(own_mappings)
{
    static char text[1 << 16];

    read_file("/proc/self/maps", text, sizeof(text));
    CHECK(strstr(text, own_path) && strstr(text, "[stack]"));
    CHECK(!strstr(text, "hwcount-") && !strstr(text, "rwx"));
}

COUNTED(auxiliary_vector)
{
    static const unsigned long types[] = {AT_PHNUM, AT_PHENT, AT_PAGESZ, AT_UID, AT_SECURE};

    for (size_t i = 0; i < COUNT_OF(types); i++)
        printf("%lu\n", getauxval(types[i]));
    printf("%lx %d\n", getauxval(AT_ENTRY) - getauxval(AT_PHDR), getauxval(AT_BASE) != 0);
}

STEPPED(own_break)
{
    char *start = sbrk(0);

    CHECK(start >= &end && sbrk(1 << 30) == start);
    start[(1 << 30) - 1] = start[2 * PAGE] = 1;
    CHECK(brk(start) == 0 && sbrk(3 * PAGE) == start && start[2 * PAGE] == 0);
    CHECK(brk(start + (UINT64_C(1) << 46)) < 0 && errno == ENOMEM);
}

COUNTED(own_stack)
{
    pthread_attr_t attributes;
    size_t size;
    void *stack;

    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &stack, &size);
    CHECK((size_t)((char *)&size - (char *)stack) < size);
    printf("%zu MiB\n", (size + (1 << 19)) >> 20);
}

COUNTED(huge_reservations)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

    for (int i = 0; i < 3; i++)
        CHECK(mmap(NULL, UINT64_C(1) << 44, PROT_NONE, flags, -1, 0) != MAP_FAILED);
#ifdef MAP_32BIT
    CHECK(mmap(NULL, PAGE, PROT_READ, flags | MAP_32BIT, -1, 0) != MAP_FAILED);
#endif
}

/* Linux allows 65,530 by default. */
COUNTED(many_mappings)
{
    for (int i = 0; i < 64000; i++)
        map_pages(1, i % 2 ? PROT_READ | PROT_EXEC : PROT_NONE);
}

static void *nothing(void *unused)
{
    return unused;
}

HELPER(start_a_thread)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, nothing, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

COUNTED(modest_limits)
{
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0);
    CHECK(setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 17, 1 << 17}) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){100 << 20, 100 << 20}) == 0);
    become("start_a_thread");
}

UNCHANGED(running_out_of_addresses)
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20}) == 0);
    for (size_t size = 1 << 20; size >= PAGE; size /= 2)
        while (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            continue;
    printf("%m, and new code runs: %a %g\n", strtod("1.5e-300", NULL), strtod("2.5", NULL));
}

#ifdef __x86_64__
STEPPED(registers_after_a_system_call)
{
    long number = -1, rcx, next;

    __asm__ volatile("syscall; 1: lea 1b(%%rip), %2" : "+a"(number), "=c"(rcx), "=d"(next)::"r11");
    CHECK(number == -ENOSYS && rcx == next);
}
#endif

STEPPED(long_double)
{
    volatile long double step = 1, sum;
    int turns = 0;

    for (; (sum = 1 + step) != 1; step /= 2)
        turns++;
    CHECK(turns == LDBL_MANT_DIG);
}

HELPER(wait_for_input)
{
    char byte;

    CHECK(write(STDOUT_FILENO, "x", 1) == 1);
    CHECK(read(STDIN_FILENO, &byte, 1) == 1);
}

COUNTED(running_file_is_busy)
{
    enum { PAGES = 1024 };
    char *bytes = (char *)map_pages(PAGES, PROT_READ | PROT_WRITE);
    int in[2], out[2];

    write_file("copy", bytes, read_file(own_path, bytes, PAGES * PAGE), 0700);
    CHECK(pipe(in) == 0 && pipe(out) == 0);

    pid_t child = fork();
    if (child == 0) {
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        execl("./copy", "copy", "wait_for_input", NULL);
        _exit(1);
    }
    close(out[1]);
    if (read(out[0], bytes, 1) != 1)
        skip("the folder's files cannot be run");
    CHECK(open("copy", O_WRONLY | O_TRUNC) < 0 && errno == ETXTBSY);
    CHECK(open("copy", O_RDWR) < 0 && errno == ETXTBSY);
    CHECK(truncate("copy", 0) < 0 && errno == ETXTBSY);
    CHECK(open("copy", O_RDONLY) >= 0);
    CHECK(write(in[1], "x", 1) == 1 && status_of(child) == 0);
    CHECK(open("copy", O_WRONLY | O_TRUNC) >= 0);
}

static long nanoseconds(struct timespec time)
{
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The kernel writes the time of a file, so that tells whether the engine's answers are right. */
COUNTED(clocks)
{
    struct timespec before, after;
    struct timeval between;
    struct stat file;
    unsigned cpu = UINT32_MAX;

    CHECK(syscall(SYS_clock_gettime, CLOCK_REALTIME_COARSE, &before) == 0);
    write_file("file", "x", 1, 0600);
    CHECK(stat("file", &file) == 0 && syscall(SYS_gettimeofday, &between, NULL) == 0);

#ifdef SYS_time
    long seconds = syscall(SYS_time, NULL);
#else
    long seconds = time(NULL);
#endif
    CHECK(syscall(SYS_clock_gettime, CLOCK_REALTIME, &after) == 0);
    CHECK(before.tv_sec - 1 <= file.st_mtim.tv_sec && file.st_mtim.tv_sec <= after.tv_sec + 60);
    CHECK(before.tv_sec <= seconds && seconds <= after.tv_sec);
    CHECK(nanoseconds(before) / 1000 <= between.tv_sec * 1000000 + between.tv_usec);
    CHECK(between.tv_sec * 1000000 + between.tv_usec <= nanoseconds(after) / 1000);
    CHECK(syscall(SYS_getcpu, &cpu, NULL, NULL) == 0 && cpu != UINT32_MAX);
    CHECK(syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &after) == 0 && after.tv_sec < 60);
    CHECK(syscall(SYS_clock_gettime, 1000, &after) < 0 && errno == EINVAL);
    CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, 8) < 0 && errno == EFAULT);
#ifdef __x86_64__
    CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
#endif
    CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &after) == 0);
}
