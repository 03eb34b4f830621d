/*
 * Timers that run by the clock. At the deadline a thread of the process arms the kernel's timer for
 * the shortest time and waits until it has fired, so the signal or the readable descriptor is the
 * kernel's own.
 *
 * A signal must come even if the process is stuck in the kernel. So until then the kernel's timer
 * is armed for two seconds too late, and is put off again whenever the clock has fallen behind.
 * Since Linux 6.13, arming a POSIX timer discards a signal of it that is pending. So it is armed
 * late only once the program has taken that signal.
 *
 * A timerfd can have several descriptors, in several processes. Its interval in the kernel, which
 * is otherwise unused, says which row it has.
 */
#pragma once

#include "translator/turns/table.h"

enum timer_kind { TIMER_ALARM = 1, TIMER_POSIX, TIMER_DESCRIPTOR };

#define FOR_TIMERS(each)                                                                           \
    for (struct timer *each = turn_table->timers,                                                  \
                      *each##_end = each + MIN(turn_table->timer_count, MAX_TIMERS);               \
         each < each##_end; each++)

/* Each gives NULL if there is none, or no room. */
struct timer *timer_find(const struct thread *thread, enum timer_kind kind, int id);
struct timer *timer_add(struct thread *thread, enum timer_kind kind, int id);

/* Arms the kernel's timer, or disarms it if `value` is 0. */
void timer_set_in_kernel(const struct timer *timer, uint64_t value, uint64_t interval);
/* For a row that has just been added, and given its deadline. */
void timer_start(struct timer *timer);
/* For a timer whose deadline is new. */
void timer_arm_late(struct timer *timer);
/* Fires those of the thread's process that are due. */
void timers_fire(const struct thread *thread);
/* The program takes a signal of the POSIX timer `id`. Corrects the kernel's count of overruns. */
void timer_take_signal(const struct thread *thread, int id, int *overrun);
/* Leaves the timer to the kernel and to real time. */
void timer_hand_back(struct timer *timer);
/* The same for all of the process, or with a `kind` for those of that kind. */
void timers_hand_back(const struct thread *thread, enum timer_kind kind);
void timers_forget(const struct thread *thread, enum timer_kind kind);
