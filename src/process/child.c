#include "process/child.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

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
};

static _Noreturn void become_command(int channel, const struct run_options *options,
                                     const struct signals *signals)
{
    struct report report = {0};
    char go;

    /* A stderr that closes on exec stands for one that was closed. */
    if (options->joins_stdout)
        dup3(STDERR_FILENO, STDOUT_FILENO, fcntl(STDERR_FILENO, F_GETFD) ? O_CLOEXEC : 0);
    if (options->is_silenced) {
        int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

        dup2(null, STDOUT_FILENO);
        dup2(null, STDERR_FILENO);
    }
    signals_restore(signals);
    VEC_FOR (setting, &options->environment)
        putenv((char *)*setting);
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

int child_fork(struct child *t, struct arena *arena, const struct run_options *options,
               const struct signals *signals, struct error *error)
{
    int ends[2];

    *t = (struct child){0};
    if (has_children())
        t->earlier_children = task_children(arena);
    /* Orphans then come to us, which is the only way to learn that there are any. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return ERROR(error, errno, "cannot start the command: %m");

    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        become_command(ends[1], options, signals);
    }

    int rc = pid < 0 ? ERROR(error, errno, "cannot start the command: %m") : 0;
    close(ends[1]);
    if (rc < 0) {
        close(ends[0]);
        return rc;
    }
    t->pid = pid;
    t->channel = ends[0];
    return 0;
}

void child_release(struct child *t)
{
    send(t->channel, "", 1, MSG_NOSIGNAL);
}

static bool receive(struct child *t, struct report *report)
{
    /* A traced child stops for any signal, and would wait for us as we wait for it. */
    while (t->tracer && poll(&(struct pollfd){t->channel, POLLIN, 0}, 1, 1) == 0)
        thread_tracer_poll(t->tracer);
    return recv(t->channel, report, sizeof(*report), 0) == sizeof(*report);
}

void child_await_exec(struct child *t)
{
    struct report report;

    while (!t->has_reported && receive(t, &report)) {
        t->reached_exec = true;
        t->before_exec = resources_of(&report.usage);
        t->exec_errno = report.exec_errno;
    }
    t->has_reported = true;
}

static void add_resources(struct resources *sum, struct resources more, struct resources less)
{
    sum->user_ns += MAX(more.user_ns - less.user_ns, 0);
    sum->system_ns += MAX(more.system_ns - less.system_ns, 0);
    sum->faults += more.faults - less.faults;
    sum->switches += more.switches - less.switches;
    sum->max_rss_bytes = MAX(sum->max_rss_bytes, more.max_rss_bytes);
}

static pid_t reap_one(struct child *t, int *status, struct rusage *usage)
{
    pid_t which = t->tracer ? thread_tracer_poll(t->tracer) : -1;

    return which ? wait4(which, status, WNOHANG | __WALL, usage) : 0;
}

void child_reap(struct child *t, struct signals *signals)
{
    struct rusage usage;
    int status;

    signals->child_changed = false;
    for (pid_t pid; (pid = reap_one(t, &status, &usage)) > 0;) {
        if (pid == t->pid) {
            t->has_ended = true;
            t->status = status;
            child_await_exec(t);
            add_resources(&t->resources, resources_of(&usage), t->before_exec);
        } else if (pid == signals->witness) {
            signals->witness = 0;
        } else if (!pids_contain(&t->earlier_children, pid)) {
            add_resources(&t->resources, resources_of(&usage), (struct resources){0});
        }
    }
}

struct exit_info child_exit(const struct child *t)
{
    return (struct exit_info){.is_known = true,
                              .code = WIFEXITED(t->status) ? WEXITSTATUS(t->status) : 0,
                              .signal = WIFSIGNALED(t->status) ? WTERMSIG(t->status) : 0};
}

pid_vec child_survivors(struct child *t, struct arena *arena)
{
    pid_vec children = has_children() ? task_children(arena) : (pid_vec){0};
    pid_vec survivors = {0};

    VEC_FOR (child, &children)
        if (!pids_contain(&t->earlier_children, *child))
            VEC_ADD(arena, &survivors, *child);
    return survivors;
}

void child_close(struct child *t)
{
    if (!t->pid)
        return;
    close(t->channel);
    if (!t->has_ended) {
        kill(t->pid, SIGKILL);
        waitpid(t->pid, NULL, 0);
    }
    t->pid = 0;
}
