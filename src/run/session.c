#include "run/session.h"

#include <string.h>
#include <sys/param.h>

#include "count/descriptors.h"
#include "process/environment.h"
#include "process/executable.h"
#include "process/stack_padding.h"
#include "run/variables.h"

#define TIME_TO_DIE (2 * SECOND)
#define KILL_INTERVAL (20 * MILLISECOND)
enum { MAX_ATTACH_ATTEMPTS = 8 };

/* Positions in the session's polls. */
enum { POLL_SIGNALS, POLL_INPUT, POLL_EXIT_WATCHES };

static const struct collector_calls *calls_of(const struct session *s)
{
    static const struct collector_calls none = {0};

    return s->collector ? s->collector->calls : &none;
}

void session_watch(struct session *s, int fd)
{
    VEC_ADD(s->arena, &s->polls, (struct pollfd){fd, POLLIN, 0});
}

static int open_collector(struct session *s, task_or_cpu_vec targets, struct error *error)
{
    s->should_reopen = false;
    s->polls.count = 0;
    session_watch(s, s->runner->signals.fd);
    session_watch(s, -1);
    VEC_FOR (watch, &s->attachment.exit_watches)
        session_watch(s, watch->fd);
    if (s->arena->failed)
        return ERROR_NO_MEMORY(error);
    return calls_of(s)->open ? calls_of(s)->open(s->collector, s, targets, error) : 0;
}

static void close_collector(struct session *s)
{
    if (calls_of(s)->close)
        calls_of(s)->close(s->collector, s);
}

/* Threads that start during an attach can be missed, so it is tried until none has. */
static int attach(struct session *s, struct error *error)
{
    int rc = attach_open(&s->attachment, s->runner->machine, s->arena, s->options, error);

    for (unsigned attempt = 1; rc == 0; attempt++) {
        task_or_cpu_vec targets = attach_targets(&s->attachment);

        rc = open_collector(s, targets, error);
        if (rc < 0 || s->options->on_cpus || s->covers_new_threads)
            break;
        if ((attach_is_whole(&s->attachment, targets) && !s->should_reopen) ||
            attempt == MAX_ATTACH_ATTEMPTS)
            break;
        close_collector(s);
    }
    return rc;
}

static enum outcome refuse_command(const struct session *s, int exec_errno, struct error *error)
{
    executable_describe_failure(s->options->command[0], exec_errno, error);
    return exec_errno == ENOENT ? OUTCOME_NOT_FOUND : OUTCOME_CANNOT_RUN;
}

static enum outcome start_child(struct session *s, struct error *error)
{
    const struct run_options *options = s->options;
    struct child_options child = {.command = options->command,
                                  .is_silenced = options->is_silenced,
                                  .joins_stdout = options->joins_stdout,
                                  .stability = options->stability};

    child.fixes_stack = options->stability != STABILITY_OFF && !options->is_as_first_version;
    child.environment = environment_of_user(s->arena, &options->user_environment,
                                            options->stability, options->command);
    VEC_FOR (setting, &options->environment)
        VEC_ADD(s->arena, &child.environment, *setting);
    if (calls_of(s)->wrap && calls_of(s)->wrap(s->collector, s, &child, error) < 0)
        return OUTCOME_ERROR;
    if (s->exec_errno)
        return refuse_command(s, s->exec_errno, error);
    /* The simulator lays out the program's stack itself. */
    if (!s->wrapper)
        stack_pad(s->arena, &child);
    if (s->arena->failed)
        return outcome_of(ERROR_NO_MEMORY(error));
    if (input_begin_run(&s->runner->input, options->input, s->runner->is_repeated, &child.input,
                        error) < 0)
        return OUTCOME_ERROR;
    return outcome_of(
        child_start(&s->child, s->arena, &child, &s->runner->signals, &s->runner->spawner, error));
}

enum outcome session_open(struct session *s, struct runner *runner, struct arena *arena,
                          const struct run_options *options, struct collector *collector,
                          struct error *error)
{
    task_or_cpu_vec targets = {0};

    *s = (struct session){
        .runner = runner, .arena = arena, .options = options, .collector = collector};

    enum outcome outcome = options->command ? start_child(s, error) : OUTCOME_COUNTED;
    if (outcome != OUTCOME_COUNTED)
        return outcome;
    descriptors_raise_limit();
    if (run_attaches(options))
        return outcome_of(attach(s, error));
    VEC_ADD(arena, &targets, (struct task_or_cpu){.pid = s->child.pid, .cpu = -1});
    return outcome_of(open_collector(s, targets, error));
}

static void start_counting(struct session *s, int64_t now)
{
    if (calls_of(s)->start)
        calls_of(s)->start(s->collector, s, now);
    s->has_started = true;
    s->start_at = NEVER;
}

static void end_command(struct session *s, int64_t now)
{
    s->stop_at = NEVER;
    s->is_over |= !s->child.pid;
    if (s->child.pid && s->kill_at == NEVER) {
        child_signal_all(&s->child, SIGTERM);
        child_signal_all(&s->child, SIGCONT);
        s->kill_at = now + TIME_TO_DIE;
    }
}

/* Does what is due, and returns when the next thing is. */
static int64_t run_timers(struct session *s, int64_t now)
{
    int64_t next = attach_next_check(&s->attachment, now);

    if (!s->child.exec.exec_errno) {
        if (now >= s->start_at)
            start_counting(s, now);
        if (calls_of(s)->run_timers) {
            int64_t due = calls_of(s)->run_timers(s->collector, s, now);

            next = MIN(next, due);
        }
        next = MIN(next, s->start_at);
    }
    if (now >= s->stop_at) {
        s->timed_out = s->child.pid;
        end_command(s, now);
    }
    /* It is repeated, as a process can be forked while the others are being killed. */
    if (now >= s->kill_at) {
        child_signal_all(&s->child, SIGKILL);
        s->kill_at = now + KILL_INTERVAL;
    }

    int64_t relay = signals_run_timers(&s->runner->signals, now);
    return MIN(MIN(next, relay), MIN(s->stop_at, s->kill_at));
}

static void handle_poll_events(struct session *s)
{
    struct signals *signals = &s->runner->signals;

    if (s->polls.items[POLL_SIGNALS].revents)
        signals_take(signals);
    if (signals->child_changed && s->drains_before_reaping && calls_of(s)->drain)
        calls_of(s)->drain(s->collector, s);
    if (signals->child_changed)
        child_reap(&s->child);
    if (calls_of(s)->drain)
        calls_of(s)->drain(s->collector, s);
    /* poll() ignores a negative descriptor, so one that has hung up does not wake it again. */
    for (size_t i = POLL_EXIT_WATCHES + s->attachment.exit_watches.count; i < s->polls.count; i++)
        if (s->polls.items[i].revents & POLLHUP)
            s->polls.items[i].fd = -1;
    if (attach_has_ended(&s->attachment, s->polls.items + POLL_EXIT_WATCHES) &&
        !s->outlived_subject && !s->child.has_ended) {
        s->outlived_subject = true;
        end_command(s, clock_now());
    }
    if (signals->stop_signal && (!s->child.pid || s->options->ends_on_signal))
        end_command(s, clock_now());
    if (s->child.has_ended)
        s->is_over |= s->kill_at == NEVER || !child_signal_all(&s->child, 0);
}

static void begin(struct session *s)
{
    const struct run_options *options = s->options;

    s->began = clock_now();
    s->start_at = s->began + options->delay_ns;
    s->stop_at = options->timeout_ns ? s->began + options->timeout_ns : NEVER;
    s->kill_at = NEVER;
    if (!options->delay_ns)
        start_counting(s, s->began);
    signals_forward_to(&s->runner->signals, s->child.pid);
    if (!s->child.pid)
        return;
    child_release(&s->child);
    /* Nothing may be switched on, or reported, before it is the command that runs. */
    if (options->delay_ns || s->awaits_exec)
        child_await_exec(&s->child);
}

static int wait_until_over(struct session *s, struct error *error)
{
    while (!s->is_over) {
        int64_t next = run_timers(s, clock_now());
        int64_t now = clock_now();
        int64_t wait = MAX(next - now, 0);
        struct timespec timeout = {(time_t)(wait / SECOND), (long)(wait % SECOND)};

        if (s->is_over)
            break;
        s->polls.items[POLL_INPUT] = input_poll(&s->runner->input);
        if (ppoll(s->polls.items, s->polls.count, next == NEVER ? NULL : &timeout, NULL) < 0 &&
            errno != EINTR)
            return ERROR(error, errno, "cannot wait for the command: %m");
        handle_poll_events(s);

        int rc = s->polls.items[POLL_INPUT].revents ? input_feed(&s->runner->input, error) : 0;
        if (rc < 0)
            return rc;
    }
    return 0;
}

static void warn_of_variables_left_out(const struct session *s, struct run_info *run)
{
    const char *warning = variables_left_out(s->arena, s->options);

    if (warning)
        strings_intern(s->arena, &run->warnings, warning);
}

static void describe(const struct session *s, struct run_info *run)
{
    const struct resources *used = &s->child.resources;

    run->subject = s->attachment.subject;
    run->exit =
        s->child.has_ended && !s->outlived_subject ? child_exit(&s->child) : (struct exit_info){0};
    run->exit.timed_out = s->timed_out;
    if (s->survivors.count && !s->options->no_inherit && !s->options->framework)
        run->runs_with_survivors = 1;
    if (s->options->command && !s->options->input)
        run->input_bytes = input_bytes_read(&s->runner->input, &run->input_ran_out);
    if (exit_status_of(run->exit) && !s->options->ignores_failure &&
        s->options->stability == STABILITY_SAFE)
        warn_of_variables_left_out(s, run);
    if (s->attachment.warning)
        VEC_ADD(s->arena, &run->warnings, s->attachment.warning);
    if (s->child.exec.stays_randomised)
        strings_intern(s->arena, &run->warnings,
                       "--stable could not fix the addresses, so counts may vary; let the "
                       "container's seccomp filter allow personality()");
    if (s->wrapper || run->has_elapsed)
        return;
    run->has_elapsed = true;
    run->has_resources = !run_attaches(s->options);
    run->times[TIME_ELAPSED] = s->elapsed_ns;
    run->times[TIME_USER] = used->user_ns;
    run->times[TIME_SYSTEM] = used->system_ns;
    run->times[TIME_PEAK_MEMORY] = used->max_rss_bytes;
}

enum outcome session_run(struct session *s, struct run_info *run, struct error *error)
{
    if (s->arena->failed)
        return outcome_of(ERROR_NO_MEMORY(error));
    begin(s);
    if (wait_until_over(s, error) < 0)
        return OUTCOME_ERROR;
    s->elapsed_ns = clock_now() - s->began;
    signals_forward_to(&s->runner->signals, 0);

    int exec_errno = s->child.exec.exec_errno;
    if (exec_errno && s->wrapper)
        return outcome_of(
            ERROR(error, exec_errno, "cannot start %s: %s", s->wrapper, strerror(exec_errno)));
    if (exec_errno)
        return refuse_command(s, exec_errno, error);
    /* This comes before the last reading: one that ended in between would lose work unnoticed. */
    if (!run_attaches(s->options))
        s->survivors = child_survivors(&s->child, s->arena);
    describe(s, run);
    return outcome_of(calls_of(s)->finish ? calls_of(s)->finish(s->collector, s, run, error) : 0);
}

void session_close(struct session *s)
{
    attach_close(&s->attachment);
    child_close(&s->child);
    input_end_run(&s->runner->input);
    close_collector(s);
}

struct run_info run_info_of(struct arena *arena, const struct run_options *options,
                            const struct plan *plan)
{
    struct run_info run = {.rank = -1,
                           .input = options->input,
                           .environment = options->user_environment,
                           .stability = options->stability};

    for (char **word = options->command; word && *word; word++)
        VEC_ADD(arena, &run.command, *word);
    VEC_FOR (warning, &plan->warnings)
        VEC_ADD(arena, &run.warnings, *warning);
    VEC_FOR (note, &plan->notes)
        VEC_ADD(arena, &run.notes, *note);
    return run;
}
