/* Code that is made or changed while the program runs. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "scenario.h"

enum { ALL = PROT_READ | PROT_WRITE | PROT_EXEC, RUNNABLE = PROT_READ | PROT_EXEC };
/* So many calls make the engine guard a page, where before it compared the bytes. */
enum { HOT = 50000, FUNCTION_SIZE = 16 };

#ifdef __aarch64__
enum { SIGNAL_OF_ZEROS = SIGILL };
#else
enum { SIGNAL_OF_ZEROS = SIGSEGV };
#endif

/* A function that returns `value`. Its length depends on that, so stale counts would show too. */
static uint8_t *put_function(uint8_t *to, int value)
{
#ifdef __aarch64__
    uint32_t words[] = {0xd503201f, 0xd503201f, 0xd503201f, 0xd503201f}; /* nop */

    words[value % 3] = 0x52800000 | (uint32_t)value << 5; /* mov to w0 */
    words[value % 3 + 1] = 0xd65f03c0;                    /* ret */
    return memcpy(to, words, sizeof(words));
#else
    uint8_t *at = (uint8_t *)memset(to, 0x90, FUNCTION_SIZE) + value % 8; /* nop */

    at[0] = 0xb8; /* mov to %eax */
    memcpy(at + 1, &value, sizeof(value));
    at[5] = 0xc3; /* ret */
    return to;
#endif
}

static void expect(const uint8_t *code, int value, int calls)
{
    __builtin___clear_cache((char *)code, (char *)code + FUNCTION_SIZE);
    while (calls--)
        CHECK(call_code(code) == value);
}

static void rewrite(uint8_t *writable, const uint8_t *runnable, int calls)
{
    for (int i = 1; i < 5; i++) {
        put_function(writable, i);
        expect(runnable, i, calls);
    }
}

static int empty_file(void)
{
    int fd = memfd_create("code", 0);

    CHECK(ftruncate(fd, PAGE) == 0);
    return fd;
}

STEPPED(code_rewritten_in_place)
{
    uint8_t *code = map_pages(2, ALL);

    rewrite(code, code, 3);
    rewrite(code + PAGE - 4, code + PAGE - 4, 3);
}

COUNTED(hot_code_rewritten_in_place)
{
    uint8_t *code = map_pages(2, ALL);

    rewrite(code, code, 8 * HOT);
    rewrite(code + PAGE - 4, code + PAGE - 4, 8 * HOT);
}

STEPPED(code_rewritten_between_mprotects)
{
    uint8_t *code = map_pages(1, PROT_NONE);

    for (int i = 0; i < 4; i++) {
        mprotect(code, PAGE, PROT_READ | PROT_WRITE);
        put_function(code, i);
        mprotect(code, PAGE, i % 2 ? RUNNABLE : PROT_EXEC);
        expect(code, i, 3);
    }
}

static uint8_t *code_for_child;

static void run_code_for_child(void)
{
    call_code(code_for_child);
}

/* The functions lie across the end of a page. Each round adds one, and changes an old one. */
static void grow_between_mprotects(uint8_t *pages, int while_writing)
{
    uint8_t *code = pages + PAGE - (size_t)3 * FUNCTION_SIZE - 4;
    int values[7];

    for (size_t count = 0; count < COUNT_OF(values); count++) {
        CHECK(mprotect(pages, 2 * PAGE, while_writing) == 0);
        put_function(code + count * FUNCTION_SIZE, values[count] = (int)count);
        put_function(code + count / 2 * FUNCTION_SIZE, values[count / 2] += 11);
        if (while_writing == ALL && count % 2)
            expect(code, values[0], 1);
        CHECK(mprotect(pages, 2 * PAGE, RUNNABLE) == 0);
        for (size_t i = 0; i <= count; i++)
            expect(code + i * FUNCTION_SIZE, values[i], 2);
    }
    code_for_child = code;
}

STEPPED(code_that_grows_between_mprotects)
{
    grow_between_mprotects(map_pages(2, PROT_NONE), PROT_READ | PROT_WRITE);
    grow_between_mprotects(map_pages(2, PROT_NONE), ALL);
    grow_between_mprotects(mmap(NULL, 2 * PAGE, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                           PROT_READ | PROT_WRITE);
}

COUNTED(unchanged_code_runs_only_while_it_is_executable)
{
    uint8_t *pages = map_pages(2, PROT_NONE);

    grow_between_mprotects(pages, PROT_READ | PROT_WRITE);
    CHECK(mprotect(pages, 2 * PAGE, PROT_READ | PROT_WRITE) == 0);
    CHECK(status_of_running(run_code_for_child) == 128 + SIGSEGV);
    CHECK(munmap(pages, 2 * PAGE) == 0);
    CHECK(status_of_running(run_code_for_child) == 128 + SIGSEGV);
    CHECK(mmap(pages, PAGE, ALL, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == pages);
    put_function(pages + (code_for_child - pages), 77);
    CHECK(mprotect(pages, PAGE, RUNNABLE) == 0);
    expect(code_for_child, 77, 2);
}

#ifdef __x86_64__
/* The callee is in a page of its own, and in the end returns elsewhere than to its call. */
COUNTED(callee_changed_under_a_hot_loop)
{
    /* mov $HOT, %ecx; 1: call callee; inc %eax; dec %ecx; jnz 2f; ret; 2: jmp 1b */
    static const uint8_t caller[] = {0xb9, HOT % 256, HOT / 256, 0,    0,    0xe8, 0xf6,
                                     0x0f, 0,         0,         0xff, 0xc0, 0xff, 0xc9,
                                     0x75, 1,         0xc3,      0xeb, 0xf2};
    /* mov $7, %eax; cmp $2, %ecx; adcq $0, (%rsp); cmp $2, %ecx; adcq $0, (%rsp); ret */
    static const uint8_t skips_at_last[] = {0xb8, 7,    0,    0,    0, 0x83, 0xf9, 2,
                                            0x48, 0x83, 0x14, 0x24, 0, 0x83, 0xf9, 2,
                                            0x48, 0x83, 0x14, 0x24, 0, 0xc3};
    uint8_t *code = memcpy(map_pages(2, PROT_READ | PROT_WRITE), caller, sizeof(caller));

    CHECK(mprotect(code, PAGE, RUNNABLE) == 0);
    for (int value = 1; value <= 3; value++) {
        CHECK(mprotect(code + PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
        put_function(code + PAGE, value);
        if (value == 3)
            memcpy(code + PAGE, skips_at_last, sizeof(skips_at_last));
        CHECK(mprotect(code + PAGE, PAGE, RUNNABLE) == 0);
        expect(code, value == 3 ? 7 : value + 1, 4);
    }
}
#endif

COUNTED(code_that_its_key_forbids_to_read)
{
    uint8_t *code = map_pages(1, ALL);
    int key = pkey_alloc(0, 0);

    if (key < 0)
        skip("the CPU has no protection keys");
    for (int value = 1; value < 5; value++) {
        CHECK(pkey_mprotect(code, PAGE, ALL, key) == 0 && pkey_set(key, 0) == 0);
        expect(put_function(code, value), value, value % 2);
        CHECK(pkey_mprotect(code, PAGE, value < 3 ? ALL : RUNNABLE, key) == 0);
        CHECK(pkey_set(key, PKEY_DISABLE_ACCESS) == 0);
        expect(code, value, 3);
        CHECK(pkey_get(key) == PKEY_DISABLE_ACCESS);
    }
}

COUNTED(functions_whose_addresses_end_alike)
{
    enum { FUNCTIONS = 40, APART = 1 << 16 };
    uint8_t *code = map_pages(APART / PAGE * FUNCTIONS, ALL);

    for (int i = 0; i < FUNCTIONS; i++)
        put_function(code + (size_t)i * APART, i);
    for (int i = 0; i < 4 * FUNCTIONS; i++)
        expect(code + (size_t)i % FUNCTIONS * APART, i % FUNCTIONS, 1);
}

#ifdef __x86_64__
COUNTED(hot_code_mapped_twice)
{
    /* mov $9, %ecx; xor %eax, %eax; 1: add $1, %eax; dec %ecx; jnz 1b; ret */
    static const uint8_t loop[] = {0xb9, 9, 0,    0,    0,    0x31, 0xc0, 0x83,
                                   0xc0, 1, 0xff, 0xc9, 0x75, 0xf9, 0xc3};
    /* incb PAGE+1(%rip); mov $0, %eax; ret */
    static const uint8_t changes_itself[] = {0xfe, 0x05, 1, 0x10, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3};
    uint8_t *code = map_pages(2, PROT_NONE), *writable = code + PAGE;
    int fd = empty_file();

    CHECK(mmap(code, PAGE, RUNNABLE, MAP_SHARED | MAP_FIXED, fd, 0) == code);
    CHECK(mmap(writable, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == writable);
    memcpy(writable, changes_itself, sizeof(changes_itself));
    for (int i = 1; i < HOT / 4; i++)
        expect(code, i % 256, 1);
    memcpy(writable, loop, sizeof(loop));
    for (uint8_t step = 1; step < 4; step++) {
        writable[9] = step;
        expect(code, 9 * step, HOT);
    }
}
#endif

STEPPED(code_mapped_twice)
{
    int fd = empty_file();
    uint8_t *writable = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    rewrite(writable, mmap(NULL, PAGE, RUNNABLE, MAP_SHARED, fd, 0), 3);
    rewrite(writable, mmap(NULL, PAGE, RUNNABLE, MAP_PRIVATE, fd, 0), 3);

    uint8_t *alias = mremap(writable, 0, PAGE, MREMAP_MAYMOVE);
    mprotect(alias, PAGE, RUNNABLE);
    rewrite(writable, alias, 3);
}

STEPPED(code_in_shared_memory_of_system_v)
{
    int id = shmget(IPC_PRIVATE, PAGE, 0700);
    uint8_t *writable = shmat(id, NULL, 0), *runnable = shmat(id, NULL, SHM_RDONLY | SHM_EXEC);

    shmctl(id, IPC_RMID, NULL);
    rewrite(writable, runnable, 3);
}

STEPPED(code_whose_file_is_written)
{
    uint8_t bytes[FUNCTION_SIZE];

    write_file("code", put_function(bytes, 9), sizeof(bytes), 0700);

    const uint8_t *code = mmap(NULL, PAGE, RUNNABLE, MAP_PRIVATE, open("code", O_RDONLY), 0);
    if (code == MAP_FAILED)
        skip("the folder's files cannot be run");
    for (int i = 0; i < 3; i++) {
        CHECK(write(open("code", O_WRONLY), put_function(bytes, i), sizeof(bytes)) > 0);
        expect(code, i, 3);
    }
}

STEPPED(code_replaced_by_other_mappings)
{
    uint8_t *code = map_pages(1, ALL), *other = map_pages(1, ALL);

    mprotect(put_function(code, 1), PAGE, RUNNABLE);
    expect(code, 1, 3);
    mprotect(put_function(other, 2), PAGE, RUNNABLE);
    CHECK(mremap(other, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, code) == code);
    expect(code, 2, 3);
    munmap(code, PAGE);
    CHECK(mmap(code, PAGE, ALL, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == code);
    expect(put_function(code, 3), 3, 3);
}

STEPPED(code_restored_by_madvise)
{
    uint8_t bytes[FUNCTION_SIZE];
    int fd = empty_file();

    CHECK(write(fd, put_function(bytes, 1), sizeof(bytes)) > 0);

    uint8_t *code = mmap(NULL, PAGE, ALL, MAP_PRIVATE, fd, 0);
    mprotect(put_function(code, 2), PAGE, RUNNABLE);
    expect(code, 2, 3);
    madvise(code, PAGE, MADV_DONTNEED);
    expect(code, 1, 3);
}

#ifdef __x86_64__
STEPPED(code_that_writes_its_next_instruction)
{
    /* incb 1(%rip); mov $0, %eax; ret */
    static const uint8_t bytes[] = {0xfe, 0x05, 1, 0, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3};
    uint8_t *code = memcpy(map_pages(1, ALL), bytes, sizeof(bytes));

    for (int i = 1; i < 5; i++)
        expect(code, i, 1);
}
#endif

STEPPED(code_on_the_stack)
{
    _Alignas(FUNCTION_SIZE) uint8_t code[FUNCTION_SIZE];

    CHECK(mprotect(code - (uintptr_t)code % PAGE, PAGE, ALL) == 0);
    rewrite(code, code, 3);
}

STEPPED(code_written_through_proc)
{
    uint8_t bytes[FUNCTION_SIZE], *code = map_pages(1, RUNNABLE);
    int first = open("/proc/self/mem", O_RDWR), second = open("/proc/self/mem", O_RDWR);
    const int descriptors[] = {first, second, dup(first), first};

    for (int i = 0; i < (int)COUNT_OF(descriptors); i++) {
        if (pwrite(descriptors[i], put_function(bytes, i), sizeof(bytes), (off_t)code) < 0)
            skip("the kernel forbids such writes");
        expect(code, i, 3);
    }
}

COUNTED(hot_code_written_by_the_kernel)
{
    uint8_t bytes[FUNCTION_SIZE], *pages = map_pages(2, ALL), *code = pages + PAGE;
    int ends[2];

    CHECK(pipe(ends) == 0);
    expect(put_function(code, 1), 1, HOT);
    CHECK(write(ends[1], put_function(bytes, 2), sizeof(bytes)) > 0);
    CHECK(read(ends[0], code, sizeof(bytes)) == sizeof(bytes));
    expect(code, 2, 2 * HOT);

    /* The call's own arguments do not show where it writes, and it can do half its work. */
    int zeros = open("/dev/zero", O_RDONLY);
    struct iovec parts[] = {{bytes, sizeof(bytes)}, {code + 100, 8}};
    CHECK(readv(zeros, parts, 2) == sizeof(bytes) + 8);
    expect(code, 2, 4 * HOT);
    mprotect(pages, PAGE, PROT_READ | PROT_WRITE);
    CHECK(read(zeros, pages, PAGE + 8) == (ssize_t)PAGE + 8);
}

/* Returns room for data in a page whose code is hot. */
static void *beside_hot_code(void)
{
    uint8_t *code = map_pages(1, ALL);

    expect(put_function(code, 1), 1, HOT);
    return code + PAGE / 2;
}

/* Each of these calls takes something before it writes, and would lose it if it were made twice. */
COUNTED(results_written_beside_hot_code)
{
    socklen_t size = 64;
    char text[8];
    int ends[2];

    CHECK(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends) == 0);
    CHECK(bind(ends[0], &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t)) == 0);
    CHECK(send(ends[0], "a", 1, 0) == 1 && send(ends[0], "b", 1, 0) == 1);
    CHECK(recvfrom(ends[1], text, sizeof(text), 0, beside_hot_code(), &size) == 1 && *text == 'a');

    struct iovec part = {beside_hot_code(), 8};
    struct mmsghdr message = {{.msg_iov = &part, .msg_iovlen = 1}};
    CHECK(recvmmsg(ends[1], &message, 1, 0, NULL) == 1 && *(char *)part.iov_base == 'b');

    pid_t child = fork();
    if (child == 0)
        _exit(5);
    siginfo_t *info = beside_hot_code();
    CHECK(waitid(P_PID, (id_t)child, info, WEXITED) == 0 && info->si_status == 5);

    sigset_t all;
    sigfillset(&all);
    change_mask(SIG_BLOCK, SIGUSR1);
    raise(SIGUSR1);
    CHECK(sigtimedwait(&all, beside_hot_code(), &(struct timespec){0}) == SIGUSR1);
}

struct reading {
    int fd;
    uint8_t *buffer;
};

static void *read_one_byte(void *argument)
{
    const struct reading *reading = argument;

    CHECK(recv(reading->fd, reading->buffer, 1, 0) == 1 && *reading->buffer == 'x');
    return NULL;
}

COUNTED(code_that_gets_hot_during_a_call)
{
    uint8_t *code = put_function(map_pages(1, ALL), 1);
    pthread_t thread;
    int ends[2];

    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    pthread_create(&thread, NULL, read_one_byte, &(struct reading){ends[1], code + PAGE / 2});
    usleep(20000);
    expect(code, 1, HOT);
    CHECK(send(ends[0], "x", 1, 0) == 1);
    pthread_join(thread, NULL);
}

COUNTED(hot_code_written_by_io_uring)
{
    struct io_uring_params p = {0};
    int ring = (int)syscall(SYS_io_uring_setup, 1, &p), ends[2];

    if (ring < 0)
        skip("needs io_uring");

    uint8_t bytes[FUNCTION_SIZE], *code = map_pages(1, ALL);
    uint8_t *queue = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe *entry =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);

    CHECK(pipe(ends) == 0);
    expect(put_function(code, 1), 1, HOT);
    *entry = (struct io_uring_sqe){IORING_OP_READ, .fd = ends[0], .off = UINT64_MAX,
                                   .addr = (uintptr_t)code, .len = sizeof(bytes)};
    __atomic_store_n((unsigned *)(queue + p.sq_off.tail), 1, __ATOMIC_RELEASE);
    CHECK(syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0) == 1);
    expect(code, 1, 4 * HOT);
    CHECK(write(ends[1], put_function(bytes, 2), sizeof(bytes)) > 0);
    CHECK(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 0);
    expect(code, 2, 1);
}

COUNTED(hot_code_sealed)
{
    enum { MSEAL = 462 };
    uint8_t *code = map_pages(1, ALL);

    expect(put_function(code, 1), 1, HOT);
    if (syscall(MSEAL, code, PAGE, 0) != 0)
        skip("needs mseal");
    rewrite(code, code, 4 * HOT);
}

STEPPED(code_changed_after_an_mprotect_that_met_a_hole)
{
    uint8_t *code = map_pages(3, ALL);

    mprotect(put_function(code, 1), PAGE, RUNNABLE);
    expect(code, 1, 3);
    munmap(code + PAGE, PAGE);
    CHECK(mprotect(code, 3 * PAGE, ALL) < 0);
    rewrite(code, code, 3);
}

COUNTED(code_that_is_no_longer_there)
{
    const int advices[] = {MADV_DONTFORK, MADV_WIPEONFORK};

    for (size_t i = 0; i < COUNT_OF(advices); i++) {
        code_for_child = put_function(map_pages(1, ALL), 8);
        mprotect(code_for_child, PAGE, RUNNABLE);
        expect(code_for_child, 8, 3);
        CHECK(madvise(code_for_child, PAGE, advices[i]) == 0);
        CHECK(status_of_running(run_code_for_child) == 128 + (i ? SIGNAL_OF_ZEROS : SIGSEGV));
    }

    int id = shmget(IPC_PRIVATE, PAGE, 0700);
    uint8_t *old = shmat(id, NULL, SHM_EXEC);

    shmctl(id, IPC_RMID, NULL);
    shmdt(old);
    code_for_child =
        mmap(old, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    put_function(code_for_child, 2);
    CHECK(status_of_running(run_code_for_child) == 128 + SIGSEGV);
}

COUNTED(code_whose_file_is_cut_short)
{
    uint8_t bytes[FUNCTION_SIZE];
    int fd = empty_file();

    CHECK(write(fd, put_function(bytes, 1), sizeof(bytes)) > 0);

    const uint8_t *code = mmap(NULL, PAGE, RUNNABLE, MAP_SHARED, fd, 0);
    expect(code, 1, 3);
    CHECK(ftruncate(fd, 0) == 0);
    call_code(code);
}

#ifdef __x86_64__
static int one(void)
{
    return 1;
}

static int two(void)
{
    return 2;
}

STEPPED(slot_changed_under_mprotect)
{
    /* jmp *slot(%rip), where the slot starts the next page */
    static const uint8_t bytes[] = {0xff, 0x25, 0xfa, 0x0f, 0, 0};
    int (*const targets[])(void) = {one, two};

    write_file("code", bytes, sizeof(bytes), 0700);
    CHECK(truncate("code", 2 * PAGE) == 0);

    uint8_t *code =
        mmap(NULL, 2 * PAGE, RUNNABLE, MAP_PRIVATE | MAP_DENYWRITE, open("code", O_RDONLY), 0);
    if (code == MAP_FAILED)
        skip("the folder's files cannot be run");
    for (int i = 0; i < 2; i++) {
        mprotect(code + PAGE, PAGE, PROT_READ | PROT_WRITE);
        memcpy(code + PAGE, &targets[i], sizeof(*targets));
        mprotect(code + PAGE, PAGE, PROT_READ);
        expect(code, i + 1, 3);
    }
}

static void *run_code(void *code)
{
    CHECK(call_code(code) == 7);
    return NULL;
}

COUNTED(loop_ended_by_another_thread)
{
    /* 1: mov $0, %eax; test %eax, %eax; jz 1b; ret */
    static const uint8_t bytes[] = {0xb8, 0, 0, 0, 0, 0x85, 0xc0, 0x74, 0xf7, 0xc3};

    for (unsigned i = 0; i < 6; i++) {
        uint8_t *code = memcpy(map_pages(1, ALL), bytes, sizeof(bytes));
        pthread_t thread;

        pthread_create(&thread, NULL, run_code, code);
        usleep(i * i * 200);
        __atomic_store_n(&code[1], 7, __ATOMIC_RELEASE);
        pthread_join(thread, NULL);
    }
}
#endif
