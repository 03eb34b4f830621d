/*
 * One run, from the fork or the attach to the last reading. Everything that hwcount runs goes
 * through here, and a collector gathers the data.
 */
#pragma once

#include <poll.h>

#include "run/attach.h"
#include "run/collector.h"
#include "run/outcome.h"
#include "run/runner.h"

struct session {
    struct runner *runner;
    struct arena *arena;
    const struct run_options *options;
    struct collector *collector; /* NULL for a run that is only timed. */
    struct child child;
    struct attachment attachment;

    /* The collector sets these, to steer the session. */
    /* What runs in the command's place, or NULL. Its times are not reported. */
    const char *wrapper;
    int exec_errno;             /* What the exec of a wrapped command would fail with. */
    bool should_reopen;         /* A thread that started during the attach spoiled the open. */
    bool drains_before_reaping; /* It reads /proc of a command that has exited. */
    bool covers_new_threads; /* The collector itself follows threads that start during an attach. */
    bool awaits_exec; /* The collector's timers must not run before the exec has succeeded. */
    bool is_over;

    int64_t began; /* On the monotonic clock, as are the next three, which may be NEVER. */
    int64_t start_at, stop_at, kill_at;
    VEC(struct pollfd)
    polls; /* The signals, the input, each exit watch, and then the collector's. */

    int64_t elapsed_ns;
    bool has_started;      /* Counting has begun, which -D puts off. */
    bool timed_out;        /* The command was ended by --timeout. */
    bool outlived_subject; /* The command was ended because what it timed had exited. */
    pid_vec survivors;     /* The descendants that still ran when the command ended. */
};

/* Starts the held child or attaches, and opens the collector. session_close() must follow. */
enum outcome session_open(struct session *session, struct runner *runner, struct arena *arena,
                          const struct run_options *options, struct collector *collector,
                          struct error *error);

/* For a collector that is being opened: drain it whenever `fd` is readable. */
void session_watch(struct session *session, int fd);

/*
 * Releases the command, and returns when the run is over. Adds to `run` the exit and the warnings,
 * and the times unless an earlier pass gave them.
 */
enum outcome session_run(struct session *session, struct run_info *run, struct error *error);

void session_close(struct session *session);

/* Returns what is known of a run before it begins: its command, and the plan's remarks. */
struct run_info run_info_of(struct arena *arena, const struct run_options *options,
                            const struct plan *plan);
