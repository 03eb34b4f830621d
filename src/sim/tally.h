/* Where the counts gather: by thread, or for a profile by instruction. */
#pragma once

#include <pub_tool_basics.h>

#include "sys/sim_protocol.h"

struct tally {
    ULong wanted; /* a set of quantities */
    Bool by_site;
    /*
     * The models count in cells[slots[quantity]]. So does instrumented code with `by_site`, after
     * pointing `cells` at its site. Otherwise it counts in the thread's shadow registers, which
     * takes fewer instructions.
     */
    ULong *cells;
    UChar slots[SIM_QUANTITIES];
};
extern struct tally tally;

static inline void tally_add(enum sim_quantity quantity)
{
    tally.cells[tally.slots[quantity]]++;
}

/* Does the run want any from `first` to `last`? */
static inline Bool tally_wants(enum sim_quantity first, enum sim_quantity last)
{
    return (tally.wanted & (SIM_BIT(last + 1) - SIM_BIT(first))) != 0;
}

/* Needs `wanted` and `by_site`. */
void tally_start(void);
ULong *tally_site(Addr instruction);
/* Writes to the journal all that it has not had yet. */
void tally_write(void);
/* In a forked child: what was counted so far is the parent's to report. */
void tally_disown(ThreadId survivor);

ULong tally_moment(void);
void tally_read(ThreadId tid, ULong moment, ULong *counts);
