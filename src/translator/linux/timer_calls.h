/* Setting and reading timers while the clock follows the work. turns/timers.h fires them. */
#pragma once

#include "translator/base/system_call.h"

long timer_call_alarm(const struct system_call *call);
/* setitimer, timer_settime and timerfd_settime, and the calls that read what they have set. */
long timer_call_set(const struct system_call *call);
long timer_call_get(const struct system_call *call);
long timer_call_create(const struct system_call *call);
long timer_call_getoverrun(const struct system_call *call);
long timer_call_delete(const struct system_call *call);
