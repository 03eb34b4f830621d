#include "sys/compat.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Calls added since Linux 5.1 have one number on every architecture that hwcount supports. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

int compat_pidfd_open(pid_t pid)
{
    int fd = (int)syscall(SYS_pidfd_open, pid, 0);

    return fd < 0 ? -errno : fd;
}

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static bool close_ranges(const int *kept, size_t count)
{
    unsigned next = 0;

    for (size_t i = 0; i < count; next = (unsigned)kept[i++] + 1)
        if ((unsigned)kept[i] > next && syscall(SYS_close_range, next, kept[i] - 1, 0) < 0)
            return false;
    return syscall(SYS_close_range, next, UINT_MAX, 0) == 0;
}

static void close_unless_kept(int fd, const int *kept, size_t count)
{
    if (!count || !bsearch(&fd, kept, count, sizeof(*kept), by_number))
        close(fd);
}

void close_all_except(int *kept, size_t count)
{
    if (count)
        qsort(kept, count, sizeof(*kept), by_number);
    if (close_ranges(kept, count))
        return;

    /* The limit can be a billion, so trying each number is the last resort. */
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) {
        for (int fd = getdtablesize() - 1; fd >= 0; fd--)
            close_unless_kept(fd, kept, count);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (entry->d_name[0] != '.' && fd != dirfd(folder))
            close_unless_kept(fd, kept, count);
    }
    closedir(folder);
}
