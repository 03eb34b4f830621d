#include "translator/linux/maps_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "translator/base/memory.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/seccomp.h"

enum { BUFFER_SIZE = 3 * PATH_SIZE };

static uint64_t address_of(const char *line)
{
    uint64_t address = 0;

    for (; *line != '-' && *line != '\n'; line++)
        address = address << 4 | (uint64_t)(*line <= '9' ? *line - '0' : *line - 'a' + 10);
    return address;
}

static bool copy_lines(int from, long to)
{
    char buffer[BUFFER_SIZE] = "";
    long size = 0, got;

    while ((got = SYSCALL(read, from, buffer + size, BUFFER_SIZE - size)) > 0) {
        char *line = buffer, *kept = buffer, *end = buffer + size + got;

        for (char *at = line; at < end; at++) {
            if (*at != '\n')
                continue;

            uint64_t address = address_of(line);
            if (!memory_is_ours(address, address + 1))
                kept = (char *)memmove(kept, line, (size_t)(at + 1 - line)) + (at + 1 - line);
            line = at + 1;
        }
        if (SYSCALL(write, to, buffer, kept - buffer) != kept - buffer)
            return false;
        size = end - line;
        memmove(buffer, line, (size_t)size);
    }
    return got == 0 && size == 0;
}

void maps_file_replace(int fd, const char *path)
{
    struct rlimit limit = {0};

    if (!text_equal(base_name(path), "maps") || !text_after(path, "/proc/") ||
        is_proc_of_another_process(path) || !seccomp_allows_files())
        return;
    /* Writing past a limit would raise a signal. */
    if (SYSCALL(getrlimit, RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < 64 * MIB)
        return;

    long copy = SYSCALL(memfd_create, "maps", MFD_CLOEXEC);
    if (copy < 0)
        return;

    int flags = SYSCALL(fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0;
    if (copy_lines(fd, copy))
        SYSCALL(dup3, copy, fd, flags);
    SYSCALL(lseek, fd, 0, SEEK_SET);
    SYSCALL(close, copy);
}
