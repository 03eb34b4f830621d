/*
 * A signal that kills ends a parent's wait in vfork. The engine catches such signals, in order to
 * write the counts, and a caught signal would not end that wait. So it does the waiting itself.
 */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

/*
 * Makes the call, whose flags are `flags`, with all signals blocked. It returns once the child has
 * left the parent's memory and `birth.is_waited_for` is clear, or with a signal held that will
 * kill.
 */
long vfork_make(const struct system_call *call, uint64_t flags, struct thread *child);
/* The handler of set_tid_address, with which a child could take the engine's word away. */
long vfork_set_tid_address(const struct system_call *call);
