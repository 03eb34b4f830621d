/* Counts programs whose true counts are known, to tell which events this CPU counts right. */
#pragma once

#include "base/reason.h"
#include "sys/machine.h"

enum self_test_verdict { SELF_TEST_NOT_COUNTED, SELF_TEST_RIGHT, SELF_TEST_WRONG };

struct self_test_row {
    const char *event;   /* Or what else is tried, such as "multiplexing". */
    const char *pmu;     /* The kind of core of a hybrid CPU, or NULL. */
    const char *program; /* NULL if there is none for the event. */
    const char *via;     /* The formula that stands for the event here, or NULL. */
    string_vec notes;    /* How that formula is known to differ from the event. */
    enum self_test_verdict verdict;
    uint64_t expected, low, high, value; /* These hold unless it was not counted. */
    struct reason reason;                /* Why it was not counted. */
};
typedef VEC(struct self_test_row) self_test_vec;

/* Takes a second or two. On a hybrid CPU, this thread visits each kind of core. */
self_test_vec self_test_run(struct machine *machine);
