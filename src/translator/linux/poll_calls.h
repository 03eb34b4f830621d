/* The calls that wait for descriptors, signals, children and locks, while threads take turns. */
#pragma once

#include "translator/base/system_call.h"

/* poll, select, epoll_wait, and their kin with a signal mask. */
long poll_call(const struct system_call *call);
/* pause and rt_sigsuspend. */
long poll_call_suspend(const struct system_call *call);
long poll_call_sigtimedwait(const struct system_call *call);
/* wait4 and waitid. */
long poll_call_child(const struct system_call *call);
long poll_call_flock(const struct system_call *call);
/* fcntl, with a command that waits for a lock. */
long poll_call_record_lock(const struct system_call *call);

/* Waits until the kernel has cleared the word of a child of vfork, or a signal is held. */
void poll_vfork_child(const struct system_call *call, uint32_t *word);
