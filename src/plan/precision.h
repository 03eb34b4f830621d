/* Precise sampling, which the modifiers :p, :pp, :ppp and :P ask for. */
#pragma once

#include "plan/counter.h"

/*
 * Sets precise_ip in an attr that is otherwise ready for sampling, to a level that the kernel
 * takes. Returns a reason if it takes none that was asked for. `*note` is set if the event is
 * sampled otherwise than asked.
 */
struct reason precision_choose(struct machine *machine, const struct counter *counter,
                               struct modifiers asked, struct perf_event_attr *attr,
                               const char **note);
