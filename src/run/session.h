/* One run, from the fork or the attach to the last reading. */
#pragma once

#include "count/thread_exits.h"
#include "process/child.h"
#include "run/attach.h"
#include "run/ticker.h"

/* Someone else who has descriptors to watch during the run. */
struct listener {
    VEC(int) descriptors;
    void (*on_news)(void *context);
    void *context;
};

struct session {
    const struct run_options *options;
    struct signals *signals;
    struct open_counters counters;
    struct child child;
    struct attachment attachment;
    struct thread_exits thread_exits;
    struct thread_tracer tracer;
    struct ticker ticker;
    struct listener listener;

    int64_t elapsed_ns;
    bool has_started;      /* counting, which -D puts off */
    bool timed_out;        /* and the command was ended for it */
    bool outlived_subject; /* the command was ended because what it timed had exited */
    pid_vec survivors;
};

/* Needs `options`, `signals`, and the counting's machine, arena, plan and pass. */
int session_open(struct session *session, struct error *error);

/* Releases the command, and returns when it is all over, with the totals in the counting's sheet.
 */
int session_run(struct session *session, struct error *error);

struct exit_info session_exit(const struct session *session);

/* Closes all but the counters. */
void session_close(struct session *session);
