/* What the kernel is doing with another thread: one that holds the turn, or one that has ended. */
#pragma once

#include "translator/turns/table.h"

/* What a thread that waits for the turn has seen of the holder. */
struct watch {
    uint64_t beat;
    uint64_t gap;     /* for how long to sleep before the next look */
    uint64_t stalled; /* for how long the beat has been the same */
    bool has_rung;
};

struct watch watch_begin(void);
/* After a sleep of `gap`: whether the holder is dead, stopped, or waiting in the kernel. */
bool watch_is_turn_lost(struct watch *watch, const struct thread *thread, struct slot *holder);
/*
 * The kernel clears a thread's id, closes its files and tells its parent only after the thread has
 * passed the turn on. The next holder waits for that here.
 */
void watch_leaver(const struct thread *holder);
/*
 * Waits until the threads that expect a signal have been given it, if it is for them. Otherwise a
 * second signal could merge with it, or another thread could take it, in some runs and not others.
 */
void watch_signals(const struct thread *holder);
