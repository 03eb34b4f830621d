/*
 * tools/ turns what the program does into counts. It knows no instruction set: it sees steps and
 * their types (arch.h), and the entries of the log (log.h).
 *
 * There is a fixed list of tools, in tools.c, and each is a set of hooks (tool.h). A tool first
 * says which probes it needs in translated code (probes.h), so that a run pays only for what it was
 * asked. The rest of the engine calls the functions below, which call each tool's hook in turn.
 * Every tool gives its results to counts.h, which keeps them by thread, instruction and call path.
 *
 * To add a tool: define a `struct tool` in a file of its own, list it in tools.c, and give each new
 * quantity a number and a class in sys/sim_protocol.h and a name in eventdb/sim.txt.
 *
 * Locks are taken in this order: engine_lock, the tools' own in the list's order, the journal's.
 */
#pragma once

#include "translator/tools/tool.h"

/* tool.h says when each of these is called, and with which locks. */
void tools_plan(void);
void tools_read_log(struct thread *thread);
void tools_after_repeat(struct thread *thread, const struct step *step,
                        const struct repeat *repeat);
void tools_before_call(const struct system_call *call, const struct step *step);
void tools_after_call(const struct system_call *call, const struct step *step);
void tools_enter_handler(struct thread *thread, uint64_t pc, uint64_t stack);
void tools_leave_handler(struct thread *thread);
void tools_switch_stack(struct thread *thread);
void tools_empty_cache(void);
void tools_start_thread(struct thread *child, const struct thread *parent);
void tools_end_thread(struct thread *thread);
void tools_after_fork(struct thread *survivor);
void tools_write_thread(struct thread *thread);
/* This one first writes each thread of the process of `thread`. */
void tools_write_process(struct thread *thread);

/* Around a fork. Parent and child both unlock. */
void tools_lock(void);
void tools_unlock(void);
