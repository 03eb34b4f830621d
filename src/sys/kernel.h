/*
 * The one door to perf_event and to the kernel's description of the machine. The tests link a
 * scripted stand-in in place of kernel.c. Every call returns a negative errno on failure.
 */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

/* Returns a descriptor that closes on exec. `leader` is -1 for a new group. */
int kernel_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader, unsigned flags);
ssize_t kernel_perf_read(int fd, void *buffer, size_t size);
int kernel_perf_enable(int leader);
int kernel_perf_disable(int leader);
int kernel_perf_filter(int fd, const char *filter);
/* Sends the records of `fd` to the ring of `owner`, on the same CPU. */
int kernel_perf_redirect(int fd, int owner);
int kernel_perf_map(int fd, size_t size, void **ring);
void kernel_perf_close(int fd);

/* Opens a file or directory under /sys or /proc for reading. */
int kernel_open(const char *path);
