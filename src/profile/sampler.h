/* Opens the sampling events on some tasks or CPUs, and reads what they write. */
#pragma once

#include "count/reading_table.h"
#include "profile/off_cpu.h"
#include "profile/ring_set.h"

struct sampling {
    const struct planned_event *event;
    uint64_t period, frequency; /* One is 0. */
    uint32_t stack_size;        /* The bytes of a stack to copy, or 0 for what the rings allow. */
    bool may_lower_frequency;   /* It was not the user's choice. */
    bool is_launch, is_delayed, inherits;
    int cgroup; /* A descriptor of its folder, or -1. */
};

struct sampler_event {
    int fd;
    enum stream stream;
};

struct sampler {
    struct machine *machine;
    struct sampling sampling; /* sampler_open() settles its frequency and its stack size. */
    struct recorder *recorder;
    struct ring_set rings;
    VEC(struct sampler_event) events;
    struct wakeup_tracepoint wakeups; /* Its id is 0 if it is not used. */
    bool is_cpu_wide;
    size_t cpu_count;
    bool needs_second_start;
    unsigned precision;         /* The events' precise_ip. */
    const char *precision_note; /* Why :p or :P has no effect, or NULL. */

    bool is_short_of_descriptors; /* One event then writes the mappings as well as the samples. */
    bool has_lowered_frequency;
    bool lacks_lost_count, lacks_build_ids; /* These came with Linux 6.0 and 5.12. */

    /* sampler_finish() fills these in. */
    bool was_multiplexed;
    bool may_sample_kernel;
    uint64_t counted;  /* All the events, sampled or not. */
    uint64_t cpu_time; /* How long the event was counting. */
};

/* It may be called again after sampler_close(). */
int sampler_open(struct sampler *sampler, const task_or_cpu_vec *targets, struct error *error);

/* Opens the events on a thread that started during the attach, and may have inherited them. */
int sampler_add_thread(struct sampler *sampler, pid_t tid, struct error *error);

/* Starts the sampling, unless the command's exec does that. */
void sampler_start(struct sampler *sampler);

/* Reads what has been written so far. Returns false if there is more. */
bool sampler_drain(struct sampler *sampler);

/* Stops the sampling, and reads the rest. */
void sampler_finish(struct sampler *sampler);
void sampler_close(struct sampler *sampler);
