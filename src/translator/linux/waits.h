/* The handlers of the calls that any signal interrupts, and that may bring a mask of their own. */
#pragma once

#include "translator/base/system_call.h"

/* For those without a mask, such as poll and nanosleep. */
long waits_sleep(const struct system_call *call);
long waits_sigsuspend(const struct system_call *call);
long waits_ppoll(const struct system_call *call);
/* For epoll_pwait and epoll_pwait2. */
long waits_epoll(const struct system_call *call);
/* For pselect6 and io_pgetevents, whose last argument points to the mask's address. */
long waits_pselect(const struct system_call *call);
long waits_io_uring(const struct system_call *call);
