/* Futexes while threads take turns. Waiters are woken in the order in which they came. */
#pragma once

#include "translator/base/system_call.h"

long futex_call(const struct system_call *call);
/* The calls of Linux 5.16 and later. Their waits are the kernel's, and their wakes reach both. */
long futex_call_newer(const struct system_call *call);
