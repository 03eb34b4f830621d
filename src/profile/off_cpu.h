/*
 * Finds where threads are blocked, without samples. The kernel tells any user when a thread blocks
 * and resumes, but samples that moment only for one who may profile the kernel. A blocked thread's
 * stack stands still, so it can be read through /proc instead: this is called a peek.
 */
#pragma once

#include "profile/recorder.h"
#include "sys/machine.h"

struct wakeup_tracepoint {
    uint64_t id;
    uint32_t tid_offset; /* In its data. */
};

/* Returns sched_wakeup, or zeros if it cannot be used. */
struct wakeup_tracepoint off_cpu_wakeup_tracepoint(struct machine *machine);

/* Begins a wait for each known thread that is blocked now, or only for `tids` if there are any. */
void off_cpu_note_blocked(struct recorder *recorder, const pid_vec *tids);

/* Peeks at each blocked thread whose stack is not known. */
void off_cpu_peek(struct recorder *recorder);

/*
 * Call it after reading all the records: the threads that have not resumed were blocked throughout.
 */
void off_cpu_confirm_peeks(struct recorder *recorder);
