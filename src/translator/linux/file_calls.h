/* The handlers of the calls on files, some of which in /proc would show the engine or its code. */
#pragma once

#include "translator/base/system_call.h"

long files_open(const struct system_call *call);
long files_openat(const struct system_call *call);
long files_openat2(const struct system_call *call);
long files_stat(const struct system_call *call);
long files_newfstatat(const struct system_call *call);
long files_statx(const struct system_call *call);
long files_readlink(const struct system_call *call);
long files_readlinkat(const struct system_call *call);
/* For truncate and creat. */
long files_truncate(const struct system_call *call);

/* The second of each pair is for the calls that take an offset as their fourth argument. */
long files_read(const struct system_call *call);
long files_read_at(const struct system_call *call);
long files_write(const struct system_call *call);
long files_write_at(const struct system_call *call);
