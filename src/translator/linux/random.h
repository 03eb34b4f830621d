/* The random bytes that the kernel hands out, which can be made the same in each run. */
#pragma once

#include "translator/thread/thread.h"

/* Each thread has a sequence of its own, so that scheduling makes no difference. */
uint64_t random_seed_for_child(struct thread *parent);
/* Overwrites the program's memory with the thread's next bytes. */
void random_replace(struct thread *thread, uint64_t address, size_t size);
/* Replaces the `size` bytes that getrandom has written, or notes that they vary. */
void random_after_getrandom(struct thread *thread, const uint64_t *arguments, size_t size);
/* After an open: notes whether the file is /dev/random or /dev/urandom. */
void random_after_open(int fd);
/* After read, pread64 or readv. */
void random_after_read(struct thread *thread, long number, const uint64_t *arguments, size_t size);
