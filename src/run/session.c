#include "run/session.h"

#include <poll.h>
#include <sys/param.h>

#include "count/descriptors.h"

#define TURN_LENGTH (10 * MILLISECOND)
#define TIME_TO_DIE (2 * SECOND)

static int open_on_command(struct session *s, bool is_followed, struct error *error)
{
    struct counting *c = &s->counting;
    site_vec sites = {0};

    c->options.inherits &= !is_followed;
    c->options.starts_on_exec = !s->options->delay_ns;
    c->options.reports_exits = s->options->per_thread && !is_followed;
    VEC_ADD(c->arena, &sites, (struct site){.pid = s->target.pid, .cpu = -1});

    int rc = counting_open(c, sites, error);
    if (rc < 0 || !s->options->per_thread || !c->groups.count)
        return rc;
    if (!is_followed)
        return ledger_open(&s->ledger, c, error);
    s->target.follower = &s->follower;
    return follower_open(&s->follower, c, error);
}

int session_open(struct session *s, struct error *error)
{
    const struct run_options *options = s->options;
    struct counting *c = &s->counting;
    bool is_followed =
        options->per_thread && !run_attaches(options) && !options->no_inherit && !ledger_is_kept();
    int rc = 0;

    c->options.inherits = !options->no_inherit && !options->tids.count;
    if (options->command)
        rc = target_fork(&s->target, c->arena, options, s->signals, error);
    descriptors_raise_limit();
    if (rc == 0)
        rc = run_attaches(options) ? attach_open(&s->attachment, c, options, error)
                                   : open_on_command(s, is_followed, error);
    if (rc == 0 && options->interval_ns && !ticker_open(&s->ticker, c, options))
        rc = ERROR_NO_MEMORY(error);
    return rc;
}

/* Times on the monotonic clock, or NEVER. */
struct agenda {
    int64_t began;
    int64_t start, tick, turn, stop, kill;
    bool is_over;
};

static void start_counting(struct session *s, struct agenda *a, int64_t now)
{
    counting_start(&s->counting);
    s->has_started = true;
    a->tick = s->options->interval_ns ? a->start + s->options->interval_ns : NEVER;
    a->turn = s->counting.plan->turns > 1 ? now + TURN_LENGTH : NEVER;
    a->start = NEVER;
}

static void end_command(struct session *s, struct agenda *a, int64_t now)
{
    a->stop = NEVER;
    a->is_over = !s->target.pid;
    if (s->target.pid && !s->target.has_ended) {
        kill(s->target.pid, SIGTERM);
        kill(s->target.pid, SIGCONT);
        a->kill = now + TIME_TO_DIE;
    }
}

/* Does what is due, and returns when the next thing is. */
static int64_t keep_agenda(struct session *s, struct agenda *a, int64_t now)
{
    int64_t interval = s->options->interval_ns;

    if (now >= a->start)
        start_counting(s, a, now);
    if (now >= a->turn) {
        counting_next_turn(&s->counting);
        a->turn = now + TURN_LENGTH;
    }
    if (now >= a->tick) {
        counting_read(&s->counting);
        ticker_tick(&s->ticker, now - a->began, false);
        a->tick += ((now - a->tick) / interval + 1) * interval;
        a->is_over |= s->ticker.has_failed && !s->target.pid;
    }
    if (now >= a->stop) {
        s->timed_out = s->target.pid;
        end_command(s, a, now);
    }
    if (now >= a->kill) {
        kill(s->target.pid, SIGKILL);
        a->kill = NEVER;
    }

    int64_t relay = signals_tend(s->signals, now);
    return MIN(MIN(MIN(a->start, a->turn), MIN(a->tick, a->stop)), MIN(a->kill, relay));
}

/* The signals, then each lookout, then each ring. One that has hung up gets a negative fd. */
typedef VEC(struct pollfd) poll_vec;

static poll_vec things_to_poll(struct session *s)
{
    struct arena *arena = s->counting.arena;
    poll_vec polls = {0};

    VEC_ADD(arena, &polls, (struct pollfd){s->signals->fd, POLLIN, 0});
    VEC_FOR (lookout, &s->attachment.lookouts)
        VEC_ADD(arena, &polls, (struct pollfd){lookout->fd, POLLIN, 0});
    VEC_FOR (ring, &s->ledger.rings)
        VEC_ADD(arena, &polls, (struct pollfd){ring->ring.fd, POLLIN, 0});
    VEC_FOR (fd, &s->listener.descriptors)
        VEC_ADD(arena, &polls, (struct pollfd){*fd, POLLIN, 0});
    return polls;
}

static void take_news(struct session *s, struct agenda *a, poll_vec *polls)
{
    size_t lookouts = s->attachment.lookouts.count;
    size_t watching = 0;

    if (polls->items[0].revents)
        signals_take(s->signals);
    if (s->signals->child_changed)
        target_reap(&s->target, s->signals);
    ledger_drain(&s->ledger);
    if (s->listener.on_news)
        s->listener.on_news(s->listener.context);
    for (size_t i = 1; i < polls->count; i++) {
        struct pollfd *each = &polls->items[i];

        if (each->revents & (i <= lookouts ? POLLIN | POLLHUP : POLLHUP))
            each->fd = -1;
        watching += i <= lookouts && each->fd >= 0;
    }
    if (lookouts && !watching && !s->outlived_subject && !s->target.has_ended) {
        s->outlived_subject = true;
        end_command(s, a, clock_now());
    }
    a->is_over |= s->target.pid ? s->target.has_ended : s->signals->stop_signal != 0;
}

static void begin(struct session *s, struct agenda *a)
{
    const struct run_options *options = s->options;
    int64_t now = clock_now();

    *a = (struct agenda){.began = now,
                         .start = now + options->delay_ns,
                         .tick = NEVER,
                         .turn = NEVER,
                         .stop = options->timeout_ns ? now + options->timeout_ns : NEVER,
                         .kill = NEVER};

    if (!options->delay_ns)
        start_counting(s, a, now);
    signals_aim(s->signals, s->target.pid);
    if (!s->target.pid)
        return;
    target_release(&s->target);

    /* Nothing may be switched on, or reported, before it is the command that runs. */
    if (options->delay_ns || options->interval_ns || s->counting.plan->turns > 1) {
        target_await_exec(&s->target);
        if (s->target.exec_errno)
            a->start = a->tick = NEVER;
    }
}

int session_run(struct session *s, struct error *error)
{
    poll_vec polls = things_to_poll(s);
    struct agenda agenda;

    if (s->counting.arena->failed)
        return ERROR_NO_MEMORY(error);
    begin(s, &agenda);
    for (;;) {
        int64_t next = keep_agenda(s, &agenda, clock_now());
        int64_t now = clock_now();
        int64_t wait = MAX(next - now, 0);
        struct timespec timeout = {(time_t)(wait / SECOND), (long)(wait % SECOND)};

        if (agenda.is_over)
            break;
        if (ppoll(polls.items, polls.count, next == NEVER ? NULL : &timeout, NULL) < 0 &&
            errno != EINTR)
            return ERROR(error, errno, "cannot wait for the command: %m");
        take_news(s, &agenda, &polls);
        if (agenda.is_over)
            break;
    }
    s->elapsed_ns = clock_now() - agenda.began;
    signals_aim(s->signals, 0);

    /* Before the reading: one that ended in between would have lost work unnoticed. */
    if (!run_attaches(s->options))
        s->survivors = target_survivors(&s->target, s->counting.arena);
    counting_read(&s->counting);
    if (s->options->interval_ns && s->has_started && !s->target.exec_errno)
        ticker_tick(&s->ticker, s->elapsed_ns, true);
    return 0;
}

struct ending session_ending(const struct session *s)
{
    struct ending ending = s->target.has_ended && !s->outlived_subject ? target_ending(&s->target)
                                                                       : (struct ending){0};

    ending.timed_out = s->timed_out;
    return ending;
}

void session_close(struct session *s)
{
    ledger_close(&s->ledger);
    attach_close(&s->attachment);
    target_close(&s->target);
}
