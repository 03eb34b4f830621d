/* Shows the program `settings.cpus` CPUs, whatever the machine has. With 0 it sees the real ones.
 */
#pragma once

#include "translator/base/system_call.h"

long cpu_count_getaffinity(const struct system_call *call);
long cpu_count_setaffinity(const struct system_call *call);
long cpu_count_getcpu(const struct system_call *call);
/* If `fd`, just opened by `path`, is a file that tells of the CPUs, puts a copy in its place. */
void cpu_count_replace_file(int fd, const char *path);
