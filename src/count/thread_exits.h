/*
 * The counts of each thread of a launched command. The kernel adds an inherited counter to its
 * parent when the thread ends, and with inherit_stat also writes that count to a ring.
 */
#pragma once

#include "count/open_counters.h"
#include "count/ring.h"

struct ledger_ring {
    struct ring ring;
    size_t column; /* of the counts that it takes */
};

struct ledger {
    struct counting *counting; /* opened with reports_exits; its first site is the command */
    struct ring spoiler;
    VEC(struct ledger_ring) rings;
    VEC(struct ledger_entry *) entries;
    bool lost_records;
};

/* Many kernels, 6.1 among them, write no such record. This tries it on a child process. */
bool ledger_is_kept(void);

int ledger_open(struct ledger *ledger, struct counting *counting, struct error *error);
void ledger_drain(struct ledger *ledger);

/*
 * Divides the totals of the counting's sheet into a row for each thread, in order of birth. The
 * first row is what remains. It has pid 0 unless that is sure to be the main thread alone.
 */
int ledger_divide(struct ledger *ledger, struct sheet *sheet, struct error *error);

void ledger_close(struct ledger *ledger);
