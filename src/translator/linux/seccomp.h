/* Whether a seccomp filter that the program installs would leave the engine able to work. */
#pragma once

#include "translator/base/runtime.h"

/* `program` is the address of the program's struct sock_fprog. */
bool filter_allows_engine(uint64_t program);
/* Whether the filters so far let the engine open files, as it must to follow an exec. */
bool filter_allows_files(void);
