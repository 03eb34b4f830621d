/* Turns the kernel's records, given in the order in which they happened, into stacks. */
#pragma once

#include "profile/waits.h"

/*
 * Each CPU has a ring for each stream. Mappings have their own, so that a flood of samples costs no
 * names and a flood of mappings no samples.
 *
 * Events such as page faults can come faster than copies of the stack can be read, and are to be
 * counted exactly. Each is then sampled twice: its small sample counts, and its twin only adds the
 * stack.
 */
enum stream { STREAM_SAMPLES, STREAM_TWINS, STREAM_TASKS, STREAM_WAKEUPS, STREAMS };

struct recorder {
    struct stacks *stacks;
    enum call_graph call_graph;
    bool has_twins, is_off_cpu;
    bool may_miss_mappings; /* An unknown address is then looked for in /proc. */
    size_t max_chain;       /* The kernel's limit on the frames that it follows. */
    int64_t clock_offset;   /* From the records' clock to this time namespace's monotonic clock. */
    int64_t wall_offset;    /* From the records' clock to the wall clock. */

    /* A thread that starts during an attach may inherit an event and get one of its own too. */
    bool may_have_duplicates, has_dropped_duplicates;
    size_t ring_count;

    /* On the records' clock: when the recording began and ended, and the stretch that is kept. */
    uint64_t began, ended, from, to;

    struct threads threads;
    uint64_t samples, throttles;
    uint64_t lost[STREAMS];

    /* These serve --off-cpu. */
    struct waits waits;
    struct binary unseen_waits, new_threads; /* They stand for waits that have no stack. */
    uint64_t unseen_weights[WAIT_EVENTS];
    uint64_t divided[DIVISIONS]; /* How many times of blocking had their end found so. */
    bool was_peek_refused;
};

/* The caller then fills in the fields that say how the samples are taken. */
void recorder_open(struct recorder *recorder, struct stacks *stacks);

void recorder_take(struct recorder *recorder, enum stream stream, const struct record *record);

/* Returns the time now, on the records' clock. */
uint64_t recorder_now(const struct recorder *recorder);

struct code_context recorder_context(struct recorder *recorder, pid_t pid, uint64_t time);

/* Adds what is still held, with waits ending at `time`. */
void recorder_finish(struct recorder *recorder, uint64_t time);
void recorder_close(struct recorder *recorder);
