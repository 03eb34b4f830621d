/*
 * A signal sent to the process group has reached the command already; one sent to hwcount alone
 * has not. siginfo cannot tell the two apart, but a third process in the group can: the witness
 * reports each signal that it gets. Short runs end before it is started.
 */
#include "process/signals.h"

#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/compat.h"

#define WITNESS_DELAY (2 * MILLISECOND)
#define WITNESS_GRACE (20 * MILLISECOND)
#define WITNESS_SIGNAL SIGRTMAX

/* Every signal that would kill hwcount, but for the two that its own writes can raise. */
static sigset_t relayed_set(void)
{
    static const int others[] = {SIGKILL, SIGSTOP, SIGTSTP,  SIGTTIN, SIGTTOU, SIGCONT,
                                 SIGCHLD, SIGURG,  SIGWINCH, SIGPIPE, SIGXFSZ};
    sigset_t set;

    sigfillset(&set);
    for (size_t i = 0; i < ARRAY_SIZE(others); i++)
        sigdelset(&set, others[i]);
    return set;
}

int signals_open(struct signals *s, char **arguments, struct error *error)
{
    sigset_t taken = relayed_set();

    *s = (struct signals){.arguments = arguments, .last_status = -1};
    sigaddset(&taken, SIGCHLD);

    /* A report that cannot be written must be an error, not a death. */
    sigset_t blocked = taken;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &s->mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &s->on_child);
    getrlimit(RLIMIT_NOFILE, &s->descriptors);
    s->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    return s->fd < 0 ? ERROR(error, errno, "cannot wait for signals: %m") : 0;
}

void signals_restore(const struct signals *s)
{
    sigaction(SIGCHLD, &s->on_child, NULL);
    setrlimit(RLIMIT_NOFILE, &s->descriptors);
    sigprocmask(SIG_SETMASK, &s->mask, NULL);
}

static _Noreturn void run_witness(const struct signals *s, pid_t parent)
{
    sigset_t set = relayed_set();

    /* The command would never see the end of a pipe that this process held open. */
    close_all_except(NULL, 0);
    /* If `pkill hwcount` hit both of us, it would look like a signal to the group. */
    prctl(PR_SET_NAME, "signal-witness");
    for (char **argument = s->arguments; *argument; argument++)
        memset(*argument, 0, strlen(*argument));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent) {
        int signal = sigwaitinfo(&set, NULL);

        if (signal > 0)
            sigqueue(parent, WITNESS_SIGNAL, (union sigval){.sival_int = signal});
    }
    _exit(0);
}

void signals_forward_to(struct signals *s, pid_t child)
{
    if (s->witness > 0 && !s->keeps_witness) {
        kill(s->witness, SIGKILL);
        waitpid(s->witness, NULL, 0);
        s->witness = 0;
    }
    memset(s->relays, 0, sizeof(s->relays));
    s->child = child;
    s->witness_due = child && s->witness <= 0 ? clock_now() + WITNESS_DELAY : NEVER;
}

static bool is_ignored(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static bool asks_to_stop(const struct signals *s, int signal)
{
    if (signal == SIGINT || signal == SIGQUIT || signal == SIGTERM)
        return true;
    if (signal == SIGUSR1 || signal == SIGUSR2 || is_ignored(signal))
        return false;
    /* What any other signal means is for the command to decide, if there is one. */
    return signal == SIGHUP || !s->child;
}

static void take_one(struct signals *s, const struct signalfd_siginfo *info)
{
    int signal = (int)info->ssi_signo;
    int64_t now = clock_now();

    if (signal == SIGCHLD) {
        s->child_changed = true;
        return;
    }
    if (signal == WITNESS_SIGNAL && info->ssi_code == SI_QUEUE) {
        if ((pid_t)info->ssi_pid == s->witness && (unsigned)info->ssi_int < NSIG)
            s->relays[info->ssi_int].witnessed = now;
        return;
    }
    if (asks_to_stop(s, signal))
        s->stop_signal = signal;
    s->got_interrupt |= signal == SIGINT;
    /*
     * A terminal's keys go to the whole group, and a limit on CPU time is each process's own. A
     * hang-up goes to the session leader, and an alarm that hwcount inherited was the command's.
     */
    if (info->ssi_code == SI_KERNEL && signal != SIGHUP && signal != SIGALRM)
        s->relays[signal].witnessed = now;
    if (!s->relays[signal].due)
        s->relays[signal].due = now + (s->witness > 0 ? WITNESS_GRACE : 0);
}

void signals_take(struct signals *s)
{
    struct signalfd_siginfo infos[8];
    ssize_t length = read(s->fd, infos, sizeof(infos));

    for (ssize_t i = 0; i < length / (ssize_t)sizeof(infos[0]); i++)
        take_one(s, &infos[i]);
}

int64_t signals_run_timers(struct signals *s, int64_t now)
{
    if (!s->child)
        return NEVER;
    if (now >= s->witness_due) {
        pid_t parent = getpid();

        s->witness_due = NEVER;
        s->witness = fork();
        if (s->witness == 0)
            run_witness(s, parent);
    }

    int64_t next = s->witness_due;
    for (int signal = 1; signal < NSIG; signal++) {
        int64_t due = s->relays[signal].due;

        if (due > now) {
            next = MIN(next, due);
        } else if (due) {
            if (s->relays[signal].witnessed < due - 2 * WITNESS_GRACE ||
                getpgid(s->child) != getpgrp())
                kill(s->child, signal);
            s->relays[signal].due = s->relays[signal].witnessed = 0;
        }
    }
    return next;
}

bool signals_were_interrupt(struct signals *s, bool is_series)
{
    bool died_of_it =
        s->last_status > 0 && WIFSIGNALED(s->last_status) && WTERMSIG(s->last_status) == SIGINT;

    /* The command's end can be seen before the signal that caused it. */
    if (died_of_it)
        signals_take(s);
    return s->got_interrupt && (died_of_it || (is_series && s->last_status == 0));
}

void signals_die_of_interrupt(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(SIGINT);
}

void signals_close(struct signals *s)
{
    s->keeps_witness = false;
    signals_forward_to(s, 0);
    if (s->fd >= 0)
        close(s->fd);
}
