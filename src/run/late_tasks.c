#include "run/late_tasks.h"

static int open_dummy(pid_t task, bool is_inherited)
{
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                   .inherit = is_inherited};

    return kernel_perf_open(&attr, task, -1, -1, 0);
}

/* The inherited one is opened last and read first, so on its own it always has the shorter time. */
void late_tasks_watch(struct late_task_watch *watch, struct arena *arena,
                      const task_or_cpu_vec *targets)
{
    *watch = (struct late_task_watch){0};
    VEC_FOR (target, targets) {
        int own = open_dummy(target->pid, false);
        int inherited = own < 0 ? own : open_dummy(target->pid, true);

        if (inherited >= 0 && VEC_ADD(arena, &watch->tasks, (struct watched_task){own, inherited}))
            continue;
        watch->has_failed |= inherited != -ESRCH;
        if (own >= 0)
            kernel_perf_close(own);
        if (inherited >= 0)
            kernel_perf_close(inherited);
    }
}

static uint64_t time_running(int fd)
{
    uint64_t count_running[2] = {0};

    kernel_perf_read(fd, count_running, sizeof(count_running));
    return count_running[1];
}

struct reason late_tasks_check(const struct late_task_watch *watch)
{
    static const char remedy[] = "use --no-inherit to count the first threads alone, or -a";

    if (watch->has_failed)
        return reason_of("hwcount cannot tell whether the process starts new threads", remedy);
    VEC_FOR (task, &watch->tasks) {
        uint64_t with_later_tasks = time_running(task->inherited);

        if (with_later_tasks > time_running(task->own))
            return reason_of("the process started threads or children, which a uprobe cannot "
                             "follow once it is attached",
                             remedy);
    }
    return NO_REASON;
}

void late_tasks_close(struct late_task_watch *watch)
{
    VEC_FOR (task, &watch->tasks) {
        kernel_perf_close(task->own);
        kernel_perf_close(task->inherited);
    }
    *watch = (struct late_task_watch){0};
}
