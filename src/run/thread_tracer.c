#include "run/thread_tracer.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "sys/tasks.h"

int thread_tracer_open(struct thread_tracer *t, struct open_counters *c, struct error *error)
{
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    pid_t pid = c->readings.targets.items[0].pid;

    *t = (struct thread_tracer){.counters = c};
    if (ptrace(PTRACE_SEIZE, pid, 0L, options) < 0) {
        int rc = ERROR(error, EPERM,
                       "following the command's threads needs ptrace here, which fails: %m");

        error_hint(error, "leave any debugger out, and check kernel.yama.ptrace_scope");
        return rc;
    }
    return VEC_ADD(c->arena, &t->live, (struct traced_task){pid, 0}) ? 0 : ERROR_NO_MEMORY(error);
}

static struct traced_task *find(struct thread_tracer *t, pid_t tid)
{
    VEC_FOR (task, &t->live)
        if (task->tid == tid)
            return task;
    return NULL;
}

static void take_name(struct thread_tracer *t, const struct traced_task *task)
{
    const char *name = task_name(t->counters->arena, task->tid);

    if (name)
        t->counters->readings.targets.items[task->row].name = name;
}

/* Only a signal on its way to the task is passed on. A job-control stop lasts until SIGCONT. */
static void resume(pid_t tid, int stop)
{
    int event = stop >> 8;
    long signal = stop & 0xff;

    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        ptrace(PTRACE_LISTEN, tid, 0L, 0L);
    else
        ptrace(PTRACE_CONT, tid, 0L, event ? 0L : signal);
}

static void handle_stop(struct thread_tracer *t, pid_t tid)
{
    struct traced_task task = {tid, t->counters->readings.targets.count};
    siginfo_t info = {0};

    if (waitid(P_PID, (id_t)tid, &info, WSTOPPED | WNOHANG | __WALL) < 0 || !info.si_pid)
        return;
    if (!find(t, tid) && counters_add_task(t->counters, tid) &&
        VEC_ADD(t->counters->arena, &t->live, task))
        take_name(t, &task);
    resume(tid, info.si_status);
}

pid_t thread_tracer_poll(void *tracer)
{
    struct thread_tracer *t = tracer;

    for (;;) {
        siginfo_t info = {0};

        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0 || !info.si_pid)
            return 0;
        if (info.si_code == CLD_TRAPPED) {
            handle_stop(t, info.si_pid);
            continue;
        }
        struct traced_task *task = find(t, info.si_pid);
        if (task) {
            take_name(t, task);
            counters_end_task(t->counters, task->row);
            *task = t->live.items[--t->live.count];
        }
        /* To miss the command's own end would be to wait for ever. */
        if (info.si_pid == t->counters->readings.targets.items[0].pid || task_is_child(info.si_pid))
            return info.si_pid;
        /* Its real parent learns of its end only after we have. */
        waitpid(info.si_pid, NULL, __WALL);
    }
}
