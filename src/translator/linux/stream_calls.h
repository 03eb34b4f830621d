/*
 * Reading and writing pipes, sockets and terminals while threads take turns. O_NONBLOCK is never
 * set on the program's descriptors, since other processes share it.
 */
#pragma once

#include "translator/base/system_call.h"

/* The calls of the families of read and recv, and accept. */
long stream_call_read(const struct system_call *call);
long stream_call_write(const struct system_call *call);
long stream_call_set_option(const struct system_call *call);
long stream_call_connect(const struct system_call *call);
/* splice and others that cannot be tried, and that block only on such descriptors. */
long stream_call_other(const struct system_call *call);
/* The open calls, which wait for the other end of a FIFO. */
long stream_call_open(const struct system_call *call);

/* The descriptors from `first` to `last` are about to be closed. */
void streams_forget(struct thread *thread, uint32_t first, uint32_t last);
