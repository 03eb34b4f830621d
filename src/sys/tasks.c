#include "sys/tasks.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/files.h"

/* Our pid as /proc knows it, or 0. */
static pid_t pid_in_proc(void)
{
    char link[16] = "";

    return readlink("/proc/self", link, sizeof(link) - 1) > 0 ? (pid_t)strtol(link, NULL, 10) : 0;
}

/* NSpid lists a task's pid in the namespace of /proc, and then in each one nested in that. */
static pid_vec namespace_pids(struct arena *arena, const char *status)
{
    const char *list = file_field(arena, status, "NSpid");
    pid_vec pids = {0};

    while (list && *list) {
        char *end;
        pid_t pid = (pid_t)strtol(list, &end, 10);

        VEC_ADD(arena, &pids, pid);
        list = end == list ? NULL : end;
    }
    return pids;
}

/* How many namespaces ours lies below that of /proc. */
static size_t namespace_depth(void)
{
    struct arena scratch = {0};
    size_t count = namespace_pids(&scratch, file_text(&scratch, "/proc/self/status")).count;

    arena_free(&scratch);
    return count ? count - 1 : 0;
}

bool proc_is_foreign(void)
{
    static enum { UNKNOWN, OURS, FOREIGN } known;

    if (known == UNKNOWN)
        known = pid_in_proc() != getpid() || namespace_depth() ? FOREIGN : OURS;
    return known == FOREIGN;
}

const char *proc_descriptor_path(struct arena *arena, int fd)
{
    pid_t self = pid_in_proc();

    return self ? arena_printf(arena, "/proc/%d/fd/%d", self, fd) : NULL;
}

static int add_numbered(struct arena *arena, const char *folder, pid_vec *pids)
{
    string_vec names = {0};
    int rc = file_names(arena, folder, &names);

    VEC_FOR (name, &names)
        if (text_made_of(*name, TEXT_DIGITS))
            VEC_ADD(arena, pids, (pid_t)strtol(*name, NULL, 10));
    return rc;
}

int task_threads(struct arena *arena, pid_t pid, pid_vec *tids)
{
    if (proc_is_foreign())
        return -EOPNOTSUPP;
    return add_numbered(arena, arena_printf(arena, "/proc/%d/task", pid), tids);
}

static const char *task_file(struct arena *arena, pid_t tid, const char *name)
{
    if (proc_is_foreign())
        return NULL;
    return file_text(arena, arena_printf(arena, "/proc/%d/%s", tid, name));
}

static pid_t pid_field(struct arena *arena, const char *status, const char *key)
{
    const char *value = file_field(arena, status, key);

    return value ? (pid_t)strtol(value, NULL, 10) : 0;
}

/* A process whose first thread has exited is shown as a zombie while its other threads run. */
static bool is_zombie(struct arena *arena, const char *status)
{
    const char *state = file_field(arena, status, "State");

    return state && *state == 'Z' && pid_field(arena, status, "Threads") <= 1;
}

struct process {
    pid_t in_proc, parent_in_proc; /* As the pid namespace of /proc numbers them. */
    pid_t pid;
};
typedef VEC(struct process) process_vec;

static process_vec running_processes(struct arena *arena)
{
    size_t depth = namespace_depth();
    process_vec processes = {0};
    pid_vec all = {0};

    add_numbered(arena, "/proc", &all);
    VEC_FOR (pid, &all) {
        struct arena scratch = {0};
        const char *status = file_text(&scratch, arena_printf(&scratch, "/proc/%d/status", *pid));
        pid_vec pids = namespace_pids(&scratch, status);

        if (status && !is_zombie(&scratch, status))
            VEC_ADD(arena, &processes,
                    (struct process){*pid, pid_field(&scratch, status, "PPid"),
                                     depth < pids.count ? pids.items[depth] : *pid});
        arena->failed |= scratch.failed;
        arena_free(&scratch);
    }
    return processes;
}

pid_vec task_descendants(struct arena *arena, const pid_vec *left_out)
{
    struct arena scratch = {0};
    process_vec all = running_processes(&scratch);
    pid_vec descendants = {0};
    pid_vec parents = {0};

    VEC_ADD(&scratch, &parents, pid_in_proc());
    for (size_t i = 0; i < parents.count && parents.items[i]; i++)
        VEC_FOR (process, &all) {
            if (process->parent_in_proc != parents.items[i] || pids_contain(left_out, process->pid))
                continue;
            /* A pid that was reused during the search must not make a circle. */
            process->parent_in_proc = 0;
            VEC_ADD(&scratch, &parents, process->in_proc);
            VEC_ADD(arena, &descendants, process->pid);
        }
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return descendants;
}

const char *task_name(struct arena *arena, pid_t tid)
{
    return task_file(arena, tid, "comm");
}

pid_t task_process(struct arena *arena, pid_t tid)
{
    return pid_field(arena, task_file(arena, tid, "status"), "Tgid");
}

bool task_schedstat(pid_t tid, struct schedstat *figures)
{
    struct arena scratch = {0};
    const char *text = file_text(&scratch, arena_printf(&scratch, "/proc/%d/schedstat", tid));
    char *rest = text ? strchr(text, ' ') : NULL;
    bool has_figures = rest != NULL;

    if (has_figures) {
        figures->delay = strtoull(rest, &rest, 10);
        figures->arrivals = strtoull(rest, NULL, 10);
    }
    arena_free(&scratch);
    return has_figures;
}

bool task_is_child(pid_t tid)
{
    struct arena scratch = {0};
    const char *status = task_file(&scratch, tid, "status");
    bool is_child = pid_field(&scratch, status, "PPid") == getpid() &&
                    pid_field(&scratch, status, "Tgid") == tid;
    bool is_unknown = !status || scratch.failed;

    arena_free(&scratch);
    return is_child || is_unknown;
}

bool process_has_exited(pid_t pid)
{
    struct arena scratch = {0};
    bool has_exited = is_zombie(&scratch, task_file(&scratch, pid, "status"));

    arena_free(&scratch);
    return has_exited || (kill(pid, 0) < 0 && errno == ESRCH);
}

bool pids_contain(const pid_vec *pids, pid_t pid)
{
    VEC_FOR (each, pids)
        if (*each == pid)
            return true;
    return false;
}
