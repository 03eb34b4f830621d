#include "run/attach.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "count/descriptors.h"
#include "plan/diagnose.h"
#include "sys/clock.h"
#include "sys/compat.h"

#define EXIT_CHECK_INTERVAL (10 * MILLISECOND)
#define SETTLING_TIME (25 * MILLISECOND)

static int open_cgroup(struct attachment *a, struct arena *arena, const char *name,
                       struct error *error)
{
    /* Version 1 has a hierarchy for perf; beside it, version 2 is under "unified". */
    static const char *const roots[] = {"/sys/fs/cgroup/perf_event", "/sys/fs/cgroup/unified",
                                        "/sys/fs/cgroup"};
    const char *path = name;
    struct stat status;

    for (size_t i = 0; i < ARRAY_SIZE(roots) && strncmp(name, "/sys/", 5) != 0; i++) {
        path = arena_printf(arena, "%s/%s", roots[i], name + (*name == '/'));
        if (stat(roots[i], &status) == 0)
            break;
    }
    a->cgroup = kernel_open(path);
    a->has_cgroup = a->cgroup >= 0;
    if (!a->has_cgroup)
        return ERROR(error, -a->cgroup, "cannot open the cgroup %s: %s", path,
                     strerror(-a->cgroup));
    if (faccessat(a->cgroup, "cgroup.procs", F_OK, 0) < 0)
        return ERROR(error, ENOTDIR, "%s is not a cgroup", path);
    return 0;
}

static int check_controller(const struct attachment *a, int cpu, struct error *error)
{
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = 1};
    int fd = kernel_perf_open(&attr, a->cgroup, cpu, -1, PERF_FLAG_PID_CGROUP);

    if (fd >= 0)
        kernel_perf_close(fd);
    if (fd != -ENOENT && fd != -EBADF && fd != -EINVAL)
        return 0;
    int rc = ERROR(error, -fd, "the kernel's perf_event controller does not cover this cgroup");
    error_hint(error, "with cgroup v1, use its perf_event hierarchy; with v2, enable any "
                      "controller in the root's cgroup.subtree_control");
    return rc;
}

/* Whether this user may count there at all, whatever the events. */
static int try_target(struct ring *ring, pid_t pid, int cpu)
{
    return ring_open(ring, (struct perf_event_attr){.disabled = 1}, pid, cpu, 0);
}

static int choose_cpus(struct attachment *a, const struct run_options *options, struct error *error)
{
    range_vec online = machine_cpus(a->machine);
    const char *chosen = NULL;

    struct ring ring;

    VEC_FOR (cpu, &options->cpus)
        if (!ranges_contain(&online, *cpu))
            return ERROR(error, ENODEV, "CPU %u is not online; this machine has %zu, from CPU %u",
                         *cpu, online.count, online.count ? online.items[0] : 0);
    VEC_FOR (cpu, &online) {
        if (options->cpus.count && !ranges_contain(&options->cpus, *cpu))
            continue;
        VEC_ADD(a->arena, &a->cpus, (struct task_or_cpu){.pid = -1, .cpu = (int)*cpu});
        if (options->cpus.count)
            chosen = arena_join(a->arena, chosen, ",", arena_printf(a->arena, "%u", *cpu));
    }
    if (!a->cpus.count)
        return ERROR(error, ENODEV, "cannot list the CPUs: /sys is not mounted");
    a->subject = chosen ? arena_printf(a->arena, "CPU %s", chosen) : "all CPUs";

    int rc = options->cgroup ? open_cgroup(a, a->arena, options->cgroup, error) : 0;
    if (rc < 0)
        return rc;
    if (options->cgroup)
        a->subject = arena_printf(a->arena, "cgroup %s on %s", options->cgroup, a->subject);

    rc = try_target(&ring, -1, a->cpus.items[0].cpu);
    ring_close(&ring);
    if (rc == -EACCES || rc == -EPERM)
        return ERROR(error, EACCES, "%s",
                     reason_text(a->machine->arena, diagnose_cpu_wide(a->machine)));
    return a->has_cgroup ? check_controller(a, a->cpus.items[0].cpu, error) : 0;
}

static int refuse_task(struct machine *machine, const char *kind, pid_t id, int failure,
                       struct error *error)
{
    if (failure == -ESRCH || failure == -ENOENT)
        return ERROR(error, ESRCH, "there is no %s %d", kind, id);
    if (failure == -EMFILE)
        return descriptors_exhausted(1, error);
    if (machine_access(machine) == ACCESS_NONE)
        return ERROR(error, EACCES, "%s", reason_text(machine->arena, diagnose_access(machine)));
    if (failure != -EACCES && failure != -EPERM)
        return ERROR(error, -failure, "cannot watch %s %d: %s", kind, id, strerror(-failure));

    int rc = ERROR(error, EACCES, "%s %d is not yours to count", kind, id);
    error_hint(error, "it belongs to another user or is setuid; run as root, or grant CAP_PERFMON");
    return rc;
}

static int watch_process(struct attachment *a, pid_t pid, struct exit_watch *watch,
                         struct error *error)
{
    pid_t process = task_process(a->arena, pid);
    pid_vec tids = {0};
    struct ring ring = {0};

    if (proc_is_foreign())
        return ERROR(error, ENOENT,
                     "/proc is not this pid namespace's, so the threads of process %d cannot be "
                     "listed; mount a new one, as 'unshare --mount-proc' does",
                     pid);
    if (process && process != pid) {
        int rc = ERROR(error, EINVAL, "%d is a thread of process %d", pid, process);

        error_hint(error, "use -t %d for the thread, or -p %d for all of them", pid, process);
        return rc;
    }

    /* The main thread may have ended while others go on. */
    int rc = -ESRCH;
    task_threads(a->arena, pid, &tids);
    for (size_t i = 0; i < tids.count && rc == -ESRCH; i++)
        rc = try_target(&ring, tids.items[i], -1);
    ring_close(&ring);
    watch->pid = pid;
    watch->fd = rc == 0 ? MAX(compat_pidfd_open(pid), -1) : -1;
    return rc < 0 ? refuse_task(a->machine, "process", pid, rc, error) : 0;
}

/* A mapped event hangs up when its thread exits. */
static int watch_thread(struct attachment *a, pid_t tid, struct exit_watch *watch,
                        struct error *error)
{
    int rc = try_target(&watch->ring, tid, -1);

    watch->fd = watch->ring.fd;
    return rc < 0 ? refuse_task(a->machine, "thread", tid, rc, error) : 0;
}

static void close_exit_watch(struct exit_watch *watch)
{
    if (watch->ring.page)
        ring_close(&watch->ring);
    else if (watch->fd >= 0)
        close(watch->fd);
}

static int watch_tasks(struct attachment *a, const struct run_options *options, struct error *error)
{
    bool are_processes = options->pids.count;
    const pid_vec *ids = are_processes ? &options->pids : &options->tids;

    VEC_FOR (id, ids) {
        struct exit_watch watch = {0};
        int rc = are_processes ? watch_process(a, *id, &watch, error)
                               : watch_thread(a, *id, &watch, error);

        if (rc < 0)
            return rc;
        if (!VEC_ADD(a->arena, &a->exit_watches, watch)) {
            close_exit_watch(&watch);
            return ERROR_NO_MEMORY(error);
        }

        const char *name = task_name(a->arena, *id);
        a->subject =
            arena_join(a->arena, a->subject, ", ",
                       arena_printf(a->arena, "%s %d (%s)", are_processes ? "process" : "thread",
                                    *id, name ? name : "exited"));
    }
    return 0;
}

int attach_open(struct attachment *a, struct machine *machine, struct arena *arena,
                const struct run_options *options, struct error *error)
{
    *a = (struct attachment){.machine = machine, .arena = arena, .options = options};
    if (options->on_cpus)
        return choose_cpus(a, options, error);
    return watch_tasks(a, options, error);
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct task_or_cpu *)a)->pid - ((const struct task_or_cpu *)b)->pid;
}

static pid_vec list_threads(struct arena *arena, const struct run_options *options)
{
    pid_vec tids = {0};

    VEC_FOR (tid, &options->tids)
        VEC_ADD(arena, &tids, *tid);
    VEC_FOR (pid, &options->pids)
        task_threads(arena, *pid, &tids);
    return tids;
}

task_or_cpu_vec attach_targets(struct attachment *a)
{
    if (a->options->on_cpus)
        return a->cpus;

    pid_vec tids = list_threads(a->arena, a->options);
    task_or_cpu_vec threads = {0};

    VEC_FOR (tid, &tids)
        VEC_ADD(a->arena, &threads,
                (struct task_or_cpu){*tid, -1,
                                     a->options->per_thread ? task_name(a->arena, *tid) : NULL});
    if (threads.count)
        qsort(threads.items, threads.count, sizeof(*threads.items), by_pid);
    return threads;
}

/*
 * A thread born while events were being opened may have inherited all, some or none of them.
 * Opening more on it could count it twice. Returns how many such threads outlast a short wait.
 */
static size_t count_new_threads(struct attachment *a, task_or_cpu_vec opened)
{
    struct arena scratch = {0};
    pid_vec now = list_threads(&scratch, a->options);
    int64_t deadline = clock_now() + SETTLING_TIME;
    size_t count = 0;

    VEC_FOR (tid, &now) {
        if (opened.count && bsearch(&(struct task_or_cpu){.pid = *tid}, opened.items, opened.count,
                                    sizeof(*opened.items), by_pid))
            continue;
        while (kill(*tid, 0) == 0 && clock_now() < deadline)
            poll(NULL, 0, 1);
        count += kill(*tid, 0) == 0;
    }
    a->arena->failed |= scratch.failed;
    arena_free(&scratch);
    return count;
}

bool attach_is_whole(struct attachment *a, task_or_cpu_vec threads)
{
    size_t count = run_inherits(a->options) ? count_new_threads(a, threads) : 0;

    a->warning = NULL;
    if (count)
        a->warning = arena_printf(a->arena,
                                  "%zu threads were started during the attach, and may be "
                                  "left out; launch the program under hwcount to count all",
                                  count);
    return !count;
}

bool attach_has_ended(struct attachment *a, struct pollfd *polls)
{
    bool has_ended = a->exit_watches.count;

    for (size_t i = 0; i < a->exit_watches.count; i++) {
        struct exit_watch *watch = &a->exit_watches.items[i];

        if (!watch->has_exited)
            watch->has_exited = watch->fd < 0 ? process_has_exited(watch->pid)
                                              : polls[i].revents & (POLLIN | POLLHUP);
        if (watch->has_exited)
            polls[i].fd = -1;
        has_ended &= watch->has_exited;
    }
    return has_ended;
}

int64_t attach_next_check(const struct attachment *a, int64_t now)
{
    VEC_FOR (watch, &a->exit_watches)
        if (watch->fd < 0 && !watch->has_exited)
            return now + EXIT_CHECK_INTERVAL;
    return NEVER;
}

void attach_close(struct attachment *a)
{
    while (a->exit_watches.count)
        close_exit_watch(&a->exit_watches.items[--a->exit_watches.count]);
    if (a->has_cgroup)
        close(a->cgroup);
    a->has_cgroup = false;
}
