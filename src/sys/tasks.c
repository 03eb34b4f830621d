#include "sys/tasks.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/files.h"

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
    return add_numbered(arena, arena_printf(arena, "/proc/%d/task", pid), tids);
}

static const char *status_of(struct arena *arena, pid_t tid)
{
    return file_text(arena, arena_printf(arena, "/proc/%d/status", tid));
}

static pid_t pid_field(struct arena *arena, const char *status, const char *key)
{
    const char *value = file_field(arena, status, key);

    return value ? (pid_t)strtol(value, NULL, 10) : 0;
}

pid_vec task_children(struct arena *arena)
{
    struct arena scratch = {0};
    pid_vec all = {0};
    pid_vec children = {0};
    pid_t self = getpid();

    add_numbered(&scratch, "/proc", &all);
    VEC_FOR (pid, &all) {
        const char *status = status_of(&scratch, *pid);
        const char *state = file_field(&scratch, status, "State");

        if (state && *state != 'Z' && pid_field(&scratch, status, "PPid") == self)
            VEC_ADD(arena, &children, *pid);
    }
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return children;
}

const char *task_name(struct arena *arena, pid_t tid)
{
    return file_text(arena, arena_printf(arena, "/proc/%d/comm", tid));
}

pid_t task_process(struct arena *arena, pid_t tid)
{
    return pid_field(arena, status_of(arena, tid), "Tgid");
}

bool task_is_child(pid_t tid)
{
    struct arena scratch = {0};
    const char *status = status_of(&scratch, tid);
    bool is_child = pid_field(&scratch, status, "PPid") == getpid() &&
                    pid_field(&scratch, status, "Tgid") == tid;
    bool is_unknown = !status || scratch.failed;

    arena_free(&scratch);
    return is_child || is_unknown;
}

bool pids_contain(const pid_vec *pids, pid_t pid)
{
    VEC_FOR (each, pids)
        if (*each == pid)
            return true;
    return false;
}
