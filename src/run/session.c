#include "run/session.h"

#include <poll.h>
#include <sys/param.h>

#include "count/descriptors.h"

#define TURN_LENGTH (10 * MILLISECOND)
#define TIME_TO_DIE (2 * SECOND)

static int open_on_command(struct session *s, bool is_traced, struct error *error)
{
    struct open_counters *c = &s->counters;
    task_or_cpu_vec targets = {0};

    c->options.inherits &= !is_traced;
    c->options.starts_on_exec = !s->options->delay_ns;
    c->options.reports_exits = s->options->per_thread && !is_traced;
    VEC_ADD(c->arena, &targets, (struct task_or_cpu){.pid = s->child.pid, .cpu = -1});

    int rc = counters_open(c, targets, error);
    if (rc < 0 || !s->options->per_thread || !c->groups.count)
        return rc;
    if (!is_traced)
        return thread_exits_open(&s->thread_exits, c, error);
    s->child.tracer = &s->tracer;
    return thread_tracer_open(&s->tracer, c, error);
}

int session_open(struct session *s, struct error *error)
{
    const struct run_options *options = s->options;
    struct open_counters *c = &s->counters;
    bool is_traced = options->per_thread && !run_attaches(options) && !options->no_inherit &&
                     !thread_exits_are_reported();
    int rc = 0;

    c->options.inherits = !options->no_inherit && !options->tids.count;
    if (options->command)
        rc = child_fork(&s->child, c->arena, options, s->signals, error);
    descriptors_raise_limit();
    if (rc == 0)
        rc = run_attaches(options) ? attach_open(&s->attachment, c, options, error)
                                   : open_on_command(s, is_traced, error);
    if (rc == 0 && options->interval_ns && !ticker_open(&s->ticker, c, options))
        rc = ERROR_NO_MEMORY(error);
    return rc;
}

/* Times on the monotonic clock, or NEVER. */
struct deadlines {
    int64_t began;
    int64_t start, tick, turn, stop, kill;
    bool is_over;
};

static void start_counting(struct session *s, struct deadlines *a, int64_t now)
{
    counters_start(&s->counters);
    s->has_started = true;
    a->tick = s->options->interval_ns ? a->start + s->options->interval_ns : NEVER;
    a->turn = s->counters.plan->turns > 1 ? now + TURN_LENGTH : NEVER;
    a->start = NEVER;
}

static void end_command(struct session *s, struct deadlines *a, int64_t now)
{
    a->stop = NEVER;
    a->is_over = !s->child.pid;
    if (s->child.pid && !s->child.has_ended) {
        kill(s->child.pid, SIGTERM);
        kill(s->child.pid, SIGCONT);
        a->kill = now + TIME_TO_DIE;
    }
}

/* Does what is due, and returns when the next thing is. */
static int64_t run_timers(struct session *s, struct deadlines *a, int64_t now)
{
    int64_t interval = s->options->interval_ns;

    if (now >= a->start)
        start_counting(s, a, now);
    if (now >= a->turn) {
        counters_next_turn(&s->counters);
        a->turn = now + TURN_LENGTH;
    }
    if (now >= a->tick) {
        counters_read(&s->counters);
        ticker_tick(&s->ticker, now - a->began, false);
        a->tick += ((now - a->tick) / interval + 1) * interval;
        a->is_over |= s->ticker.has_failed && !s->child.pid;
    }
    if (now >= a->stop) {
        s->timed_out = s->child.pid;
        end_command(s, a, now);
    }
    if (now >= a->kill) {
        kill(s->child.pid, SIGKILL);
        a->kill = NEVER;
    }

    int64_t relay = signals_run_timers(s->signals, now);
    return MIN(MIN(MIN(a->start, a->turn), MIN(a->tick, a->stop)), MIN(a->kill, relay));
}

/* The signals, then each lookout, then each ring. One that has hung up gets a negative fd. */
typedef VEC(struct pollfd) poll_vec;

static poll_vec things_to_poll(struct session *s)
{
    struct arena *arena = s->counters.arena;
    poll_vec polls = {0};

    VEC_ADD(arena, &polls, (struct pollfd){s->signals->fd, POLLIN, 0});
    VEC_FOR (watch, &s->attachment.exit_watches)
        VEC_ADD(arena, &polls, (struct pollfd){watch->fd, POLLIN, 0});
    VEC_FOR (ring, &s->thread_exits.rings)
        VEC_ADD(arena, &polls, (struct pollfd){ring->ring.fd, POLLIN, 0});
    VEC_FOR (fd, &s->listener.descriptors)
        VEC_ADD(arena, &polls, (struct pollfd){*fd, POLLIN, 0});
    return polls;
}

static void handle_poll_events(struct session *s, struct deadlines *a, poll_vec *polls)
{
    size_t exit_watches = s->attachment.exit_watches.count;
    size_t watching = 0;

    if (polls->items[0].revents)
        signals_take(s->signals);
    if (s->signals->child_changed)
        child_reap(&s->child, s->signals);
    thread_exits_drain(&s->thread_exits);
    if (s->listener.on_news)
        s->listener.on_news(s->listener.context);
    for (size_t i = 1; i < polls->count; i++) {
        struct pollfd *each = &polls->items[i];

        if (each->revents & (i <= exit_watches ? POLLIN | POLLHUP : POLLHUP))
            each->fd = -1;
        watching += i <= exit_watches && each->fd >= 0;
    }
    if (exit_watches && !watching && !s->outlived_subject && !s->child.has_ended) {
        s->outlived_subject = true;
        end_command(s, a, clock_now());
    }
    a->is_over |= s->child.pid ? s->child.has_ended : s->signals->stop_signal != 0;
}

static void begin(struct session *s, struct deadlines *a)
{
    const struct run_options *options = s->options;
    int64_t now = clock_now();

    *a = (struct deadlines){.began = now,
                            .start = now + options->delay_ns,
                            .tick = NEVER,
                            .turn = NEVER,
                            .stop = options->timeout_ns ? now + options->timeout_ns : NEVER,
                            .kill = NEVER};

    if (!options->delay_ns)
        start_counting(s, a, now);
    signals_forward_to(s->signals, s->child.pid);
    if (!s->child.pid)
        return;
    child_release(&s->child);

    /* Nothing may be switched on, or reported, before it is the command that runs. */
    if (options->delay_ns || options->interval_ns || s->counters.plan->turns > 1) {
        child_await_exec(&s->child);
        if (s->child.exec_errno)
            a->start = a->tick = NEVER;
    }
}

int session_run(struct session *s, struct error *error)
{
    poll_vec polls = things_to_poll(s);
    struct deadlines deadlines;

    if (s->counters.arena->failed)
        return ERROR_NO_MEMORY(error);
    begin(s, &deadlines);
    for (;;) {
        int64_t next = run_timers(s, &deadlines, clock_now());
        int64_t now = clock_now();
        int64_t wait = MAX(next - now, 0);
        struct timespec timeout = {(time_t)(wait / SECOND), (long)(wait % SECOND)};

        if (deadlines.is_over)
            break;
        if (ppoll(polls.items, polls.count, next == NEVER ? NULL : &timeout, NULL) < 0 &&
            errno != EINTR)
            return ERROR(error, errno, "cannot wait for the command: %m");
        handle_poll_events(s, &deadlines, &polls);
        if (deadlines.is_over)
            break;
    }
    s->elapsed_ns = clock_now() - deadlines.began;
    signals_forward_to(s->signals, 0);

    /* Before the reading: one that ended in between would have lost work unnoticed. */
    if (!run_attaches(s->options))
        s->survivors = child_survivors(&s->child, s->counters.arena);
    counters_read(&s->counters);
    if (s->options->interval_ns && s->has_started && !s->child.exec_errno)
        ticker_tick(&s->ticker, s->elapsed_ns, true);
    return 0;
}

struct exit_info session_exit(const struct session *s)
{
    struct exit_info exit =
        s->child.has_ended && !s->outlived_subject ? child_exit(&s->child) : (struct exit_info){0};

    exit.timed_out = s->timed_out;
    return exit;
}

void session_close(struct session *s)
{
    thread_exits_close(&s->thread_exits);
    attach_close(&s->attachment);
    child_close(&s->child);
}
