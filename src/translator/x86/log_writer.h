/*
 * Emits the code that writes the log of tools/log.h, as far as `probes` asks for it.
 *
 * While every trace logs, %r11 holds the log's offset and %r10 is free for temporary values. The
 * program's own values for them stay in `struct cpu`. Compilers use these two last, so most traces
 * need to save nothing. A trace that names one of them loads it, and borrows another in its place.
 */
#pragma once

#include "translator/tools/log.h"
#include "translator/tools/probes.h"
#include "translator/x86/emit.h"

/* The most that a trace's instructions so far can log. */
struct log_room {
    unsigned entries, addresses;
};

/* Whether a trace that uses these registers can take `in` too. */
bool log_has_room(struct log_room *room, uint16_t registers, const struct instruction *in);

/* The state of logging as one trace is emitted. */
struct logger {
    struct code *code;
    const struct trace *trace;
    unsigned count;   /* of entries so far */
    unsigned skipped; /* pushes or pops in a row that were not logged */
    uint64_t fetched; /* the last block of code that was logged, plus 1 */
};

/* Emits what has to precede gate_enter(), and tells gate_resume how to enter the cache. */
void log_emit_way_out(struct code *c);
/* Does the same for the registers of a signal's context. `kept` has those from before it. */
void log_leave_cache(struct cpu *cpu, const struct cpu *kept);

/* For a trace that uses `registers`. It sets the trace's entry unless code precedes. */
struct logger log_begin(struct code *c, struct trace *trace, uint16_t registers, bool follows_code);
/* Before the instruction: its fetch and its accesses. */
void log_instruction(struct logger *log, const struct instruction *in, const struct step *step);
/* Records one way of a conditional branch. With `again`, in place of the way just recorded. */
void log_direction(struct logger *log, const struct step *step, bool is_taken, bool again);
/* After a branch to `target`, or to the address in %rax if that is 0. */
void log_transfer(struct logger *log, const struct step *step, uint64_t target);

/* After the last instruction: ends a whole run. */
void log_finish(struct logger *log);
/* Keeps the entries of the extent, and gives the registers back. */
void log_end(struct code *c, const struct trace *trace, struct log_extent extent);
/* The same, done by the engine for a thread that stopped within the trace. */
void log_end_stopped(struct thread *thread, const struct trace *trace, struct log_extent extent);
