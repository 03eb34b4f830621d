/* Whether a seccomp filter that the program installs would leave the engine able to work. */
#pragma once

#include "translator/base/system_call.h"

/* The handlers of seccomp and of prctl. They give up counting before a filter that would not. */
long seccomp_call(const struct system_call *call);
long seccomp_prctl(const struct system_call *call);

/* Whether the filters so far let the engine open files, as it must to follow an exec. */
bool seccomp_allows_files(void);
