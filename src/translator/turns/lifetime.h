/* How threads and processes come into the order, and leave it. Each does nothing without turns. */
#pragma once

#include "translator/turns/table.h"

/* What an exec hands over. */
struct turns_handover {
    uint32_t slot, pid_space;
    uint64_t cpus;
    bool is_free;
};

/* Whether translated code has to look for the end of a turn. A thread that is alone needs none. */
extern bool turns_can_end;
/* For a thread that is about to get company, or a timer. It may empty the cache. */
void turns_allow_ending(void);

/* For the first thread of each program. `handover` is all zeros for the first of the tree. */
void turns_start(struct thread *thread, const struct turns_handover *handover);
struct turns_handover turns_before_exec(struct thread *thread);
/* Around an exec that the engine does not follow. */
void turns_before_native_exec(struct thread *thread);
void turns_after_native_exec(struct thread *thread);

/* The parent calls the first two, with the child's process and then the result of clone. */
void turns_before_clone(struct thread *parent, uint64_t flags, uint32_t process);
void turns_after_clone(struct thread *parent, uint64_t flags, int result);
/* The child's `turn` is a copy of its parent's. It returns with the turn. */
void turns_begin_child(struct thread *child);

/* These are the last that a thread does before the kernel ends it, or all of its process. */
void turns_end_thread(struct thread *thread);
void turns_end_process(struct thread *thread);

/* A signal has been sent to a thread, to a process, or with `pid` 0 to any number of them. */
void turns_after_signal(struct thread *sender, int pid, int tid, int signal);
