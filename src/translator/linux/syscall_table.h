/* What the engine knows of each system call. */
#pragma once

#include "translator/base/system_call.h"

/* A call that is newer than the table is passed on, and taken to block and to write anywhere. */
const struct call_type *syscall_type(long number);
