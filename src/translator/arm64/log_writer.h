/* Emits the code that writes the log of tools/log.h, as far as `probes` asks for it. */
#pragma once

#include "translator/arm64/cpu.h"
#include "translator/tools/log.h"
#include "translator/tools/probes.h"

/* What a trace's instructions so far may log. */
struct log_room {
    unsigned steps, addresses;
};

/* Whether the trace can take `in` too. */
bool log_has_room(struct log_room *room, const struct instruction *in);

/* The state of logging as one trace is emitted. */
struct logger {
    const struct trace *trace;
    unsigned count;   /* of entries so far */
    uint64_t fetched; /* the last block of code that was logged, plus 1 */
};

/* At the start of a trace that logs: leaves by the exit if the log is full. */
void log_emit_check(struct exit when_full);
/* Has x16 point to the log's first free entry, unless it does already. */
void log_emit_pointer(void);
/* Keeps so many bytes of the log from there on. */
void log_emit_advance(size_t size);

struct logger log_begin(struct trace *trace);
/* Before the instruction: its fetch and its access. */
void log_instruction(struct logger *log, const struct instruction *in, const struct step *step);
/* Records one way of a conditional branch. With `again`, in place of the way just recorded. */
void log_direction(struct logger *log, const struct step *step, bool is_taken, bool again);
/* After the instruction: its target, if it is a branch whose target a tool wants. */
void log_transfer(struct logger *log, const struct instruction *in, const struct step *step);

/* After the last instruction: ends a whole run. */
void log_finish(struct logger *log);
/* Keeps the entries of the extent. */
void log_end(const struct trace *trace, struct log_extent extent);
/* The same, done by the engine for a thread that stopped within the trace. */
void log_end_stopped(struct thread *thread, const struct trace *trace, struct log_extent extent);
