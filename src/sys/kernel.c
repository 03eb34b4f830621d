#include "sys/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static long or_errno(long result)
{
    return result < 0 ? -errno : result;
}

int kernel_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader, unsigned flags)
{
    return (int)or_errno(
        syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC));
}

ssize_t kernel_perf_read(int fd, void *buffer, size_t size)
{
    return or_errno(read(fd, buffer, size));
}

/* Only the leader is toggled: PERF_IOC_FLAG_GROUP loses counts in a group of mixed PMUs. */
int kernel_perf_enable(int leader)
{
    return (int)or_errno(ioctl(leader, PERF_EVENT_IOC_ENABLE, 0));
}

int kernel_perf_disable(int leader)
{
    return (int)or_errno(ioctl(leader, PERF_EVENT_IOC_DISABLE, 0));
}

int kernel_perf_filter(int fd, const char *filter)
{
    return (int)or_errno(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
}

int kernel_perf_redirect(int fd, int owner)
{
    return (int)or_errno(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner));
}

int kernel_perf_map(int fd, size_t size, void **ring)
{
    *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return *ring == MAP_FAILED ? -errno : 0;
}

void kernel_perf_close(int fd)
{
    close(fd);
}

int kernel_open(const char *path)
{
    return (int)or_errno(open(path, O_RDONLY | O_CLOEXEC));
}
