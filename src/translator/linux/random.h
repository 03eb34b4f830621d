/* The random bytes that the kernel hands out, which can be made the same in each run. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

/* Each thread has a sequence of its own, so that scheduling makes no difference. */
uint64_t random_seed_for_child(struct thread *parent);
/* Overwrites the program's memory with the thread's next bytes. */
void random_replace(struct thread *thread, uint64_t address, size_t size);
/* After an open: notes whether the file is /dev/random or /dev/urandom. */
void random_after_open(int fd);

/* The handlers of getrandom, and of read and its kin. */
long random_getrandom(const struct system_call *call);
long random_read(const struct system_call *call);
