#include "process/child.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/environment.h"

static struct resources resources_of(const struct rusage *usage)
{
    return (struct resources){
        .user_ns = usage->ru_utime.tv_sec * SECOND + usage->ru_utime.tv_usec * INT64_C(1000),
        .system_ns = usage->ru_stime.tv_sec * SECOND + usage->ru_stime.tv_usec * INT64_C(1000),
        .max_rss_bytes = usage->ru_maxrss * INT64_C(1024),
        .faults = (uint64_t)(usage->ru_minflt + usage->ru_majflt),
        .switches = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw),
    };
}

/* It sends its report before the exec, and again if that fails. */
static _Noreturn void become_command(int channel, const struct child_options *options,
                                     char **environment, const struct signals *signals)
{
    struct exec_report report = {.reached_exec = true};
    char go;

    exec_prepare(options, environment, signals, &report);
    if (read(channel, &go, 1) == 1) {
        getrusage(RUSAGE_SELF, &report.usage);
        send(channel, &report, sizeof(report), MSG_NOSIGNAL);
        report.exec_errno = exec_command(options);
        send(channel, &report, sizeof(report), MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

static bool is_helper(const struct child *child, pid_t pid)
{
    return pid == child->spawner->pid || pid == child->spawner->next_child ||
           pid == child->signals->witness;
}

/* hwcount is a subreaper, so no process leaves its tree, whatever group or session it joins. */
static pid_vec command_processes(const struct child *child, struct arena *arena, pid_t left_out)
{
    pid_vec others = {0};

    VEC_ADD(arena, &others, child->spawner->pid);
    VEC_ADD(arena, &others, child->spawner->next_child);
    VEC_ADD(arena, &others, child->signals->witness);
    VEC_ADD(arena, &others, left_out);
    VEC_FOR (pid, &child->earlier_processes)
        VEC_ADD(arena, &others, *pid);
    return task_descendants(arena, &others);
}

static int fork_child(struct child *child, const struct child_options *options, char **environment,
                      struct error *error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return ERROR(error, errno, "cannot start the command: %m");

    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        become_command(ends[1], options, environment, child->signals);
    }

    int rc = pid < 0 ? ERROR(error, errno, "cannot start the command: %m") : 0;
    close(ends[1]);
    if (rc < 0) {
        close(ends[0]);
        return rc;
    }
    child->pid = pid;
    child->channel = ends[0];
    return 0;
}

char **child_environment(struct arena *arena, const struct child_options *options)
{
    return environment_apply(arena, &options->environment, options->stability != STABILITY_OFF);
}

int child_start(struct child *child, struct arena *arena, const struct child_options *options,
                struct signals *signals, struct spawner *spawner, struct error *error)
{
    char **environment = child_environment(arena, options);

    *child = (struct child){.signals = signals, .spawner = spawner, .input = options->input};
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    child->pid = spawner_take_child(spawner, options, environment);
    child->is_spawned = child->pid;
    child->earlier_processes = child_survivors(child, arena);
    /* Orphans then come to us, which is the only way to learn that there are any. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return child->is_spawned ? 0 : fork_child(child, options, environment, error);
}

void child_release(struct child *child)
{
    child->is_released = true;
    if (child->is_spawned)
        spawner_release_child(child->spawner, child->input);
    else
        send(child->channel, "", 1, MSG_NOSIGNAL);
}

static bool receive(struct child *child, struct exec_report *report)
{
    /* A traced child stops for any signal, and would wait for us as we wait for it. */
    while (child->tracer.poll && poll(&(struct pollfd){child->channel, POLLIN, 0}, 1, 1) == 0)
        child->tracer.poll(child->tracer.context);
    return recv(child->channel, report, sizeof(*report), 0) == sizeof(*report);
}

void child_await_exec(struct child *child)
{
    struct exec_report report;

    if (child->has_reported)
        return;
    child->has_reported = true;
    if (child->is_spawned) {
        child->exec = spawner_await_exec(child->spawner);
        return;
    }
    while (receive(child, &report))
        child->exec = report;
}

static void add_resources(struct resources *sum, struct resources more, struct resources less)
{
    sum->user_ns += MAX(more.user_ns - less.user_ns, 0);
    sum->system_ns += MAX(more.system_ns - less.system_ns, 0);
    sum->faults += more.faults - less.faults;
    sum->switches += more.switches - less.switches;
    sum->max_rss_bytes = MAX(sum->max_rss_bytes, more.max_rss_bytes);
}

static pid_t reap_one(struct child *child, int *status, struct rusage *usage)
{
    pid_t which = child->tracer.poll ? child->tracer.poll(child->tracer.context) : -1;

    return which ? wait4(which, status, WNOHANG | __WALL, usage) : 0;
}

void child_reap(struct child *child)
{
    struct signals *signals = child->signals;
    struct rusage usage;
    int status;

    signals->child_changed = false;
    for (pid_t pid; (pid = reap_one(child, &status, &usage)) > 0;) {
        if (pid == child->pid) {
            child->has_ended = true;
            child->status = signals->last_status = status;
            child_await_exec(child);
            add_resources(&child->resources, resources_of(&usage),
                          resources_of(&child->exec.usage));
        } else if (pid == signals->witness) {
            signals->witness = 0;
        } else if (!is_helper(child, pid) && !pids_contain(&child->earlier_processes, pid)) {
            add_resources(&child->resources, resources_of(&usage), (struct resources){0});
        }
    }
}

struct exit_info child_exit(const struct child *child)
{
    return (struct exit_info){.is_known = true,
                              .code = WIFEXITED(child->status) ? WEXITSTATUS(child->status) : 0,
                              .signal = WIFSIGNALED(child->status) ? WTERMSIG(child->status) : 0};
}

pid_vec child_survivors(struct child *child, struct arena *arena)
{
    siginfo_t info;
    bool has_others =
        child->spawner->pid
            ? spawner_sees_other_children(child->spawner, child->signals->witness, child->pid)
            : waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;

    /* Searching /proc is slow, and most of the time there are none. */
    return has_others ? command_processes(child, arena, child->pid) : (pid_vec){0};
}

bool child_signal_all(struct child *child, int signal)
{
    struct arena scratch = {0};

    /* A spawned child's successor would otherwise be taken for one of the command's. */
    if (child->is_spawned && child->is_released)
        child_await_exec(child);

    pid_vec processes = command_processes(child, &scratch, 0);
    bool is_any_left = false;

    /* Without /proc, only the command itself is known. */
    if (!child->has_ended && !pids_contain(&processes, child->pid))
        is_any_left = kill(child->pid, signal) == 0;
    VEC_FOR (pid, &processes)
        is_any_left |= kill(*pid, signal) == 0;
    arena_free(&scratch);
    return is_any_left;
}

void child_close(struct child *child)
{
    if (!child->pid)
        return;
    if (!child->is_spawned)
        close(child->channel);
    if (!child->has_ended) {
        /* A stopped process cannot fork, so the second search finds all that the first missed. */
        if (child->is_released && child_signal_all(child, SIGSTOP))
            child_signal_all(child, SIGKILL);
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    child->pid = 0;
}
