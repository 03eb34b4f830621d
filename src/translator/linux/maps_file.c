#include "translator/linux/maps_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "translator/cache/capacity.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/seccomp.h"

enum { BUFFER_SIZE = 3 * PATH_SIZE, MAX_COPIES = 8 };

/* The last few copies, which the program may still have open. */
static struct copy {
    int fd_plus_1, pid;
    uint64_t inode;
} copies[MAX_COPIES];
static unsigned copy_count;

/* Reads a number in hexadecimal, and steps over the character after it. */
static uint64_t take_address(const char **text)
{
    uint64_t address = 0;

    for (char c; (c = *(*text)++) >= '0';)
        address = address << 4 | (uint64_t)(c <= '9' ? c - '0' : c - 'a' + 10);
    return address;
}

/* Gives `take` the lines that are the program's, some at a time. False if either fails. */
static bool read_lines(long from, bool (*take)(void *, const char *, const char *), void *state)
{
    char buffer[BUFFER_SIZE] = "";
    long size = 0, got;

    while ((got = SYSCALL(read, from, buffer + size, BUFFER_SIZE - size)) > 0) {
        char *line = buffer, *kept = buffer, *end = buffer + size + got;

        for (char *at = line; at < end; at++) {
            if (*at != '\n')
                continue;
            if (!engine_owns(take_address(&(const char *){line})))
                kept = (char *)memmove(kept, line, (size_t)(at + 1 - line)) + (at + 1 - line);
            line = at + 1;
        }
        if (!take(state, buffer, kept))
            return false;
        size = end - line;
        memmove(buffer, line, (size_t)size);
    }
    return got == 0 && size == 0;
}

static bool read_own_lines(bool (*take)(void *, const char *, const char *), void *state)
{
    long fd = SYSCALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    bool is_whole = read_lines(fd, take, state);

    SYSCALL(close, fd);
    return is_whole;
}

struct output {
    long fd, size;
};

static bool write_lines(void *state, const char *start, const char *end)
{
    struct output *output = state;
    long written = SYSCALL(pwrite64, output->fd, start, end - start, output->size);

    output->size += end - start;
    return written == end - start;
}

/* Writing past a limit on the size of files would raise a signal. */
bool maps_file_may_copy(void)
{
    struct rlimit limit = {0};

    return seccomp_allows_files() && SYSCALL(getrlimit, RLIMIT_FSIZE, &limit) == 0 &&
           limit.rlim_cur >= 64 * MIB;
}

static uint64_t inode_of(long fd)
{
    struct stat status = {0};

    return SYSCALL(fstat, fd, &status) == 0 ? status.st_ino : 0;
}

static void remember(int fd)
{
    struct copy *place = NULL;

    for (size_t i = 0; i < MAX_COPIES; i++)
        if (copies[i].fd_plus_1 == fd + 1)
            place = &copies[i];
    if (!place)
        place = &copies[__atomic_fetch_add(&copy_count, 1, __ATOMIC_RELAXED) % MAX_COPIES];
    *place = (struct copy){fd + 1, (int)SYSCALL(getpid, 0), inode_of(fd)};
}

void maps_file_replace(int fd, const char *path)
{
    if (!text_equal(base_name(path), "maps") || !text_after(path, "/proc/") ||
        is_proc_of_another_process(path) || !maps_file_may_copy())
        return;

    struct output copy = {SYSCALL(memfd_create, "maps", MFD_CLOEXEC)};
    if (copy.fd < 0)
        return;

    int flags = SYSCALL(fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0;
    if (read_lines(fd, write_lines, &copy) && SYSCALL(dup3, copy.fd, fd, flags) == fd)
        remember(fd);
    SYSCALL(lseek, fd, 0, SEEK_SET);
    SYSCALL(close, copy.fd);
}

void maps_file_before_read(int fd, int64_t offset)
{
    for (struct copy *each = copies; each < copies + MIN(copy_count, MAX_COPIES); each++) {
        if (each->fd_plus_1 != fd + 1)
            continue;
        /* The number may stand for another file by now. A child of fork reads its parent's. */
        if (!maps_file_may_copy() || inode_of(fd) != each->inode ||
            SYSCALL(getpid, 0) != each->pid) {
            each->fd_plus_1 = 0;
            continue;
        }

        struct output copy = {fd};
        if ((offset == -1 ? SYSCALL(lseek, fd, 0, SEEK_CUR) : offset) == 0 &&
            read_own_lines(write_lines, &copy))
            SYSCALL(ftruncate, fd, copy.size);
    }
}

struct visitor {
    bool (*visit)(void *, uint64_t, uint64_t);
    void *state;
};

static bool visit_lines(void *state, const char *at, const char *end)
{
    const struct visitor *visitor = state;

    while (at < end) {
        uint64_t low = take_address(&at), high = take_address(&at);

        if (!visitor->visit(visitor->state, low, high))
            return false;
        while (*at++ != '\n')
            continue;
    }
    return true;
}

bool maps_file_visit(bool (*visit)(void *state, uint64_t start, uint64_t end), void *state)
{
    return read_own_lines(visit_lines, &(struct visitor){visit, state});
}
