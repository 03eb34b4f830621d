#include "process/child.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/personality.h>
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

/* What the child sends before its exec, and again if that fails. */
struct report {
    struct rusage usage;
    int exec_errno;
    bool stays_randomised;
};

static _Noreturn void become_command(int channel, const struct child_options *options,
                                     char **environment, const struct signals *signals)
{
    struct report report = {0};
    char go;

    if (options->input >= 0)
        dup2(options->input, STDIN_FILENO);
    /* A stderr that closes on exec stands for one that was closed. */
    if (options->joins_stdout)
        dup3(STDERR_FILENO, STDOUT_FILENO, fcntl(STDERR_FILENO, F_GETFD) ? O_CLOEXEC : 0);
    if (options->is_silenced) {
        /* grep and tar skip their work for /dev/null. /dev/zero discards just the same. */
        int sink = open("/dev/zero", O_WRONLY | O_CLOEXEC);

        dup2(sink, STDOUT_FILENO);
        dup2(sink, STDERR_FILENO);
    }
    signals_restore(signals);
    if (options->is_stable)
        report.stays_randomised =
            personality(ADDR_NO_RANDOMIZE | (unsigned)personality(UINT32_MAX)) < 0;
    environ = environment;
    if (read(channel, &go, 1) == 1) {
        getrusage(RUSAGE_SELF, &report.usage);
        send(channel, &report, sizeof(report), MSG_NOSIGNAL);
        execvp(options->command[0], options->command);
        report.exec_errno = errno;
        send(channel, &report, sizeof(report), MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

static bool has_children(void)
{
    siginfo_t info;

    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

int child_start(struct child *child, struct arena *arena, const struct child_options *options,
                const struct signals *signals, struct error *error)
{
    char **environment = environment_apply(arena, &options->environment, options->is_stable);
    int ends[2];

    *child = (struct child){0};
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (has_children())
        child->earlier_children = task_children(arena);
    /* Orphans then come to us, which is the only way to learn that there are any. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return ERROR(error, errno, "cannot start the command: %m");

    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        become_command(ends[1], options, environment, signals);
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

void child_release(struct child *child)
{
    send(child->channel, "", 1, MSG_NOSIGNAL);
}

static bool receive(struct child *child, struct report *report)
{
    /* A traced child stops for any signal, and would wait for us as we wait for it. */
    while (child->tracer.poll && poll(&(struct pollfd){child->channel, POLLIN, 0}, 1, 1) == 0)
        child->tracer.poll(child->tracer.context);
    return recv(child->channel, report, sizeof(*report), 0) == sizeof(*report);
}

void child_await_exec(struct child *child)
{
    struct report report;

    while (!child->has_reported && receive(child, &report)) {
        child->reached_exec = true;
        child->before_exec = resources_of(&report.usage);
        child->exec_errno = report.exec_errno;
        child->stays_randomised = report.stays_randomised;
    }
    child->has_reported = true;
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

void child_reap(struct child *child, struct signals *signals)
{
    struct rusage usage;
    int status;

    signals->child_changed = false;
    for (pid_t pid; (pid = reap_one(child, &status, &usage)) > 0;) {
        if (pid == child->pid) {
            child->has_ended = true;
            child->status = status;
            child_await_exec(child);
            add_resources(&child->resources, resources_of(&usage), child->before_exec);
        } else if (pid == signals->witness) {
            signals->witness = 0;
        } else if (!pids_contain(&child->earlier_children, pid)) {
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
    pid_vec children = has_children() ? task_children(arena) : (pid_vec){0};
    pid_vec survivors = {0};

    VEC_FOR (pid, &children)
        if (!pids_contain(&child->earlier_children, *pid))
            VEC_ADD(arena, &survivors, *pid);
    return survivors;
}

void child_close(struct child *child)
{
    if (!child->pid)
        return;
    close(child->channel);
    if (!child->has_ended) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    child->pid = 0;
}
