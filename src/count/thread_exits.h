/*
 * The counts of each thread of a launched command. The kernel adds an inherited counter to its
 * parent when the thread ends, and with inherit_stat also writes that count to a ring.
 */
#pragma once

#include "count/open_counters.h"
#include "count/ring.h"

struct exit_ring {
    struct ring ring;
    size_t column; /* The counter whose final counts it receives. */
};

struct thread_exits {
    struct open_counters *counters; /* They have reports_exits, and row 0 is the command. */
    struct ring swap_guard;
    VEC(struct exit_ring) rings;
    VEC(struct exit_record *) entries;
    bool lost_records;
};

/* Many kernels, 6.1 among them, write no such record. This tries it on a child process. */
bool thread_exits_are_reported(void);

int thread_exits_open(struct thread_exits *thread_exits, struct open_counters *counters,
                      struct error *error);
void thread_exits_drain(struct thread_exits *thread_exits);

/*
 * Divides the totals in `readings` into a row for each thread, in order of birth. The
 * first row is what remains. It has pid 0 unless that is sure to be the main thread alone.
 */
int thread_exits_divide(struct thread_exits *thread_exits, struct reading_table *readings,
                        struct error *error);

void thread_exits_close(struct thread_exits *thread_exits);
