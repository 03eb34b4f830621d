/* Who gets the turn next, and what the holder does while nobody can run. */
#pragma once

#include "translator/turns/table.h"

/* Queues those for whom there is news, or whose time has come. */
void queue_update(const struct thread *holder);
/* The same, and returns the first in the queue, or NULL. */
struct slot *queue_first(const struct thread *holder);
/* Returns the first deadline, and sets `*sleeper` to the thread whose it is, if there is any. */
uint64_t queue_first_deadline(struct slot **sleeper);
/*
 * With an empty queue: moves the clock to the first deadline if that has really come, or has those
 * who await the outside look again. Returns for how long to sleep before the next call.
 */
uint64_t queue_idle(const struct thread *holder);
/* A wait has ended. If no deadline did that while all were idle, then the outside did. */
void queue_end_idle(void);
void queue_tell(enum news news);
/* For NEWS_PIPES, which then also reaches those who wait for just this pipe. */
void queue_tell_of_pipe(uint64_t inode);
