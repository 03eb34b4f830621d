#include "run/attach.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "count/descriptors.h"
#include "plan/diagnose.h"
#include "sys/clock.h"

enum { MAX_ATTEMPTS = 8 };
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

static int open_on_cpus(struct attachment *a, struct open_counters *c,
                        const struct run_options *options, struct error *error)
{
    range_vec online = machine_cpus(c->machine);
    const char *chosen = NULL;
    task_or_cpu_vec targets = {0};
    struct ring ring;

    VEC_FOR (cpu, &options->cpus)
        if (!ranges_contain(&online, *cpu))
            return ERROR(error, ENODEV, "CPU %u is not online; this machine has %zu, from CPU %u",
                         *cpu, online.count, online.count ? online.items[0] : 0);
    VEC_FOR (cpu, &online) {
        if (options->cpus.count && !ranges_contain(&options->cpus, *cpu))
            continue;
        VEC_ADD(c->arena, &targets, (struct task_or_cpu){.pid = -1, .cpu = (int)*cpu});
        if (options->cpus.count)
            chosen = arena_join(c->arena, chosen, ",", arena_printf(c->arena, "%u", *cpu));
    }
    if (!targets.count)
        return ERROR(error, ENODEV, "cannot list the CPUs: /sys is not mounted");
    a->subject = chosen ? arena_printf(c->arena, "CPU %s", chosen) : "all CPUs";

    int rc = options->cgroup ? open_cgroup(a, c->arena, options->cgroup, error) : 0;
    if (rc < 0)
        return rc;
    if (options->cgroup)
        a->subject = arena_printf(c->arena, "cgroup %s on %s", options->cgroup, a->subject);
    c->options.has_cgroup = a->has_cgroup;
    c->options.cgroup = a->cgroup;

    rc = try_target(&ring, -1, targets.items[0].cpu);
    ring_close(&ring);
    if (rc == -EACCES || rc == -EPERM)
        return ERROR(error, EACCES, "%s",
                     reason_text(c->machine->arena, diagnose_cpu_wide(c->machine)));
    rc = a->has_cgroup ? check_controller(a, targets.items[0].cpu, error) : 0;
    return rc < 0 ? rc : counters_open(c, targets, error);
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

static int watch_process(struct open_counters *c, pid_t pid, struct exit_watch *watch,
                         struct error *error)
{
    pid_t process = task_process(c->arena, pid);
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
    task_threads(c->arena, pid, &tids);
    for (size_t i = 0; i < tids.count && rc == -ESRCH; i++)
        rc = try_target(&ring, tids.items[i], -1);
    ring_close(&ring);
    if (rc == 0) {
        watch->fd = (int)syscall(SYS_pidfd_open, pid, 0);
        rc = watch->fd < 0 ? -errno : 0;
    }
    return rc < 0 ? refuse_task(c->machine, "process", pid, rc, error) : 0;
}

/* A mapped event hangs up when its thread exits. */
static int watch_thread(struct open_counters *c, pid_t tid, struct exit_watch *watch,
                        struct error *error)
{
    int rc = try_target(&watch->ring, tid, -1);

    watch->fd = watch->ring.fd;
    return rc < 0 ? refuse_task(c->machine, "thread", tid, rc, error) : 0;
}

static void close_exit_watch(struct exit_watch *watch)
{
    if (watch->ring.page)
        ring_close(&watch->ring);
    else
        close(watch->fd);
}

static int watch_tasks(struct attachment *a, struct open_counters *c,
                       const struct run_options *options, struct error *error)
{
    bool are_processes = options->pids.count;
    const pid_vec *ids = are_processes ? &options->pids : &options->tids;

    VEC_FOR (id, ids) {
        struct exit_watch watch = {0};
        int rc = (are_processes ? watch_process : watch_thread)(c, *id, &watch, error);

        if (rc < 0)
            return rc;
        if (!VEC_ADD(c->arena, &a->exit_watches, watch)) {
            close_exit_watch(&watch);
            return ERROR_NO_MEMORY(error);
        }

        const char *name = task_name(c->arena, *id);
        a->subject =
            arena_join(c->arena, a->subject, ", ",
                       arena_printf(c->arena, "%s %d (%s)", are_processes ? "process" : "thread",
                                    *id, name ? name : "exited"));
    }
    return 0;
}

static int by_pid(const void *a, const void *b)
{
    return *(const pid_t *)a - *(const pid_t *)b;
}

static pid_vec list_threads(struct arena *arena, const struct run_options *options)
{
    pid_vec tids = {0};

    VEC_FOR (tid, &options->tids)
        VEC_ADD(arena, &tids, *tid);
    VEC_FOR (pid, &options->pids)
        task_threads(arena, *pid, &tids);
    if (tids.count)
        qsort(tids.items, tids.count, sizeof(pid_t), by_pid);
    return tids;
}

/*
 * A thread born while counters were being opened may have inherited all, some or none of them.
 * Opening more on it could count it twice. Returns how many such threads outlast a short wait.
 */
static size_t unsettled_threads(struct arena *arena, const struct run_options *options,
                                const pid_vec *opened)
{
    struct arena scratch = {0};
    pid_vec now = list_threads(&scratch, options);
    int64_t deadline = clock_now() + SETTLING_TIME;
    size_t unsettled = 0;

    VEC_FOR (tid, &now) {
        if (opened->count && bsearch(tid, opened->items, opened->count, sizeof(pid_t), by_pid))
            continue;
        while (kill(*tid, 0) == 0 && clock_now() < deadline)
            poll(NULL, 0, 1);
        unsettled += kill(*tid, 0) == 0;
    }
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return unsettled;
}

static int open_on_tasks(struct attachment *a, struct open_counters *c,
                         const struct run_options *options, struct error *error)
{
    for (unsigned attempt = 1;; attempt++) {
        pid_vec tids = list_threads(c->arena, options);
        task_or_cpu_vec targets = {0};

        VEC_FOR (tid, &tids)
            VEC_ADD(c->arena, &targets,
                    (struct task_or_cpu){*tid, -1,
                                         options->per_thread ? task_name(c->arena, *tid) : NULL});
        int rc = counters_open(c, targets, error);
        if (rc < 0)
            return rc;

        /* A thread that starts another between two members of a group breaks the group. */
        size_t unsettled = c->options.inherits ? unsettled_threads(c->arena, options, &tids) : 0;
        if (unsettled && attempt == MAX_ATTEMPTS)
            a->warning = arena_printf(c->arena,
                                      "%zu threads were started during the attach, and may be "
                                      "left out; launch the program under hwcount to count all",
                                      unsettled);
        if ((!unsettled && !c->broke_group) || attempt == MAX_ATTEMPTS)
            return 0;
        counters_close(c);
    }
}

int attach_open(struct attachment *a, struct open_counters *c, const struct run_options *options,
                struct error *error)
{
    if (options->on_cpus)
        return open_on_cpus(a, c, options, error);

    int rc = watch_tasks(a, c, options, error);
    return rc < 0 ? rc : open_on_tasks(a, c, options, error);
}

void attach_close(struct attachment *a)
{
    while (a->exit_watches.count)
        close_exit_watch(&a->exit_watches.items[--a->exit_watches.count]);
    if (a->has_cgroup)
        close(a->cgroup);
    a->has_cgroup = false;
}
