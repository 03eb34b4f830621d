/* Asks the kernel for records, and decodes them. No other file knows their layout. */
#pragma once

#include <linux/perf_event.h>

#include "symbols/unwind.h"

/* What the samples of one event hold, besides the address, the thread and the time. */
struct sample_format {
    uint64_t period; /* 0 if each sample has its own. */
    bool has_chain;
    uint64_t registers;  /* A mask of perf's registers. */
    uint32_t stack_size; /* The bytes of the user's stack that are copied. */
    /* Every record of the event, and not only a sample, then says which event it is. */
    bool has_id;
    uint32_t woken_offset; /* For sched_wakeup, where its data names the thread; otherwise 0. */
};

void records_request_samples(const struct sample_format *format, struct perf_event_attr *attr);
/* Asks for mappings, names of threads, forks and exits. Build ids need Linux 5.12. */
void records_request_tasks(struct perf_event_attr *attr, bool with_build_ids);

struct sample {
    uint64_t address, weight;
    uint64_t event_id; /* That of the event that was opened, also for a thread that inherited it. */
    enum { MODE_OTHER, MODE_USER, MODE_KERNEL } mode;
    const uint64_t *kernel_chain;
    size_t kernel_chain_length;
    bool is_user_32_bit;
    struct user_state user; /* No register is known for a thread of the kernel. */
};

enum record_kind {
    RECORD_IGNORED,
    RECORD_SAMPLE,
    RECORD_MAPPING,
    RECORD_NAME,
    RECORD_EXEC,
    RECORD_FORK,
    RECORD_EXIT,
    RECORD_BLOCKED,
    RECORD_PREEMPTED,
    RECORD_RESUMED,
    RECORD_WOKEN,
    RECORD_LOST,
    RECORD_THROTTLE
};

/* Its pointers lead into the bytes that it was decoded from. */
struct record {
    enum record_kind kind;
    uint64_t time;
    size_t ring;          /* The position of the ring that it came from. The decoder leaves it 0. */
    bool is_of_other_cpu; /* It is from a CPU that the user has not chosen. Likewise. */
    pid_t pid, tid;
    union {
        struct sample sample;
        struct mapped mapped; /* Its time by the wall clock is not filled in. */
        const char *name;
        struct {
            pid_t pid, tid;
        } parent;
        uint64_t lost;
    };
};

/* In both, a record is `count` words long, whatever its header says. */
uint64_t record_time(const struct sample_format *format, const uint64_t *words, size_t count);
void record_decode(const struct sample_format *format, const uint64_t *words, size_t count,
                   struct record *record);
