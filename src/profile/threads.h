/*
 * Follows the threads and processes that are being sampled, and frees what they held at their exit.
 */
#pragma once

#include "profile/stacks.h"
#include "sys/tasks.h"

enum { NAME_SIZE = 16, EXITS_KEPT = 64, START_UP_FRAMES = 3 };

/* A sample that is waiting for its twin, or for the end of the wait that it began. */
struct held_sample {
    struct frame *frames; /* On the heap. NULL if none is held. */
    size_t depth;
    enum stack_end end;
    uint64_t time, weight, fingerprint;
    bool is_counted, has_copy; /* These say which of the two twins have come. */
};

/* How the end of a thread's blocking was told from the start of its wait for a CPU. */
enum division { DIVISION_MEASURED, DIVISION_ESTIMATED, DIVISION_UNKNOWN, DIVISIONS };

/* A time off the CPU, or a part of one. */
struct wait {
    uint64_t from, to;
    struct frame *frames; /* NULL if the stack was not seen. */
    size_t depth;
    enum stack_end end;
    uint32_t thread; /* Its id. */
    enum division division;
    bool is_of_new_thread;
};

/* What waits.c needs to divide a thread's waits by /proc/TID/schedstat. */
struct run_queue {
    struct schedstat known; /* The last reading, and what the records have added since. */
    struct schedstat ahead; /* A reading that the records have yet to reach; or zeros. */
    bool has_start;         /* Otherwise `known` means nothing. */
    bool has_changed;
    struct wait *waits; /* Those since the last reading. They and their frames are on the heap. */
    size_t count, capacity;
};

struct thread {
    pid_t tid, pid;
    char name[NAME_SIZE];
    uint32_t id; /* Its position among the stacks' threads, or NO_INDEX before its first sample. */
    bool has_exited;
    struct frame start_up[START_UP_FRAMES]; /* The outermost frames of its last whole stack. */
    struct held_sample held;
    /* For each ring, the one event whose samples count. On the heap, or NULL. */
    uint64_t *event_ids;

    /* These serve --off-cpu. */
    enum { THREAD_UNSEEN, THREAD_RUNNING, THREAD_NEW, THREAD_BLOCKED, THREAD_PREEMPTED } state;
    uint64_t left_at;  /* When it last left its CPU. */
    uint64_t woken_at; /* 0 if it has not been seen to be woken since. */
    struct run_queue run_queue;
    enum { PEEK_NONE, PEEK_WANTED, PEEK_UNCONFIRMED } peek;
};

struct process {
    pid_t pid;
    char program[NAME_SIZE];
    size_t thread_count;
    uint64_t maps_read_at; /* When its mappings were last read from /proc. */
};

struct threads {
    struct stacks *stacks;
    bool may_read_proc;
    void *threads, *processes; /* These are tsearch() trees. */

    /* A CPU's samples of a thread go on a little past its exit, so the latest are kept. */
    pid_t exited[EXITS_KEPT];
    size_t exit_count;
};

/* The first two return NULL if it is not known, and the third only without memory. */
struct thread *threads_find(const struct threads *threads, pid_t tid);
struct process *threads_process(const struct threads *threads, pid_t pid);
struct thread *threads_get(struct threads *threads, pid_t pid, pid_t tid);

void threads_fork(struct threads *threads, pid_t pid, pid_t tid, pid_t parent_pid,
                  pid_t parent_tid);
void threads_rename(struct threads *threads, pid_t pid, pid_t tid, const char *name, bool is_exec);
void threads_exit(struct threads *threads, pid_t tid);

/* Learns a running process's threads and mappings from /proc. */
void threads_add_running(struct threads *threads, pid_t pid);

/* Returns the id by which the stacks know the thread. */
uint32_t threads_id_of(struct threads *threads, struct thread *thread);

void threads_visit(struct threads *threads, void (*visit)(struct thread *, void *context),
                   void *context);

/* Replaces the held sample's frames with a copy of the stack. */
void held_sample_set(struct held_sample *held, const struct call_stack *stack);
void held_sample_clear(struct held_sample *held);

void threads_close(struct threads *threads);
