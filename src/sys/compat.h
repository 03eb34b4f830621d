/* System calls that Linux 4.18 or glibc 2.28 lack, or that a container's filter may refuse. */
#pragma once

#include <sys/types.h>

/* Returns a descriptor that polls as readable once the process has exited, or a negative errno. */
int compat_pidfd_open(pid_t pid);

/* Closes every descriptor that is not in `kept`, which it sorts.  */
void close_all_except(int *kept, size_t count);
