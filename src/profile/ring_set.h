/* A ring for each CPU and stream, as large as this user may have, read in the order of time. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "count/ring.h"
#include "profile/recorder.h"

struct stream_ring {
    struct ring ring;
    int cpu;
    enum stream stream;
    bool is_of_other_cpu; /* As in struct record. */
    void *scratch;
    const struct perf_event_header *next; /* NULL until the ring is seen to have a record. */
    uint64_t next_time;
};

struct ring_set {
    VEC(struct stream_ring) rings;
    size_t sizes[STREAMS]; /* In bytes for each CPU: first as wanted, and then as granted. */
    struct sample_format formats[STREAMS];
};

/* A stream whose size is 0 gets no rings. */
int ring_set_open(struct ring_set *set, struct arena *arena, const range_vec *cpus,
                  struct error *error);

/* Gives the recorder up to `limit` records. Returns true if the rings are then empty. */
bool ring_set_drain(struct ring_set *set, struct recorder *recorder, size_t limit);

void ring_set_close(struct ring_set *set);
