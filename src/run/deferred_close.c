#include "run/deferred_close.h"

#include <fcntl.h>
#include <unistd.h>

#include "sys/compat.h"

/* It must hold nothing of the user's, or whoever reads our output would wait for it after all. */
static _Noreturn void hold_until_closed(int pipe_end, int *kept, size_t count)
{
    char none;

    close_all_except(kept, count);
    _exit(chdir("/") < 0 || read(pipe_end, &none, 1) != 0);
}

void close_deferred(struct open_counters *c)
{
    VEC(int) kept = {0};
    int ends[2];

    VEC_FOR (open, &c->groups)
        VEC_FOR (member, &open->members)
            if (member->counter->encoding.type == PERF_TYPE_TRACEPOINT || member->counter->uprobe)
                VEC_ADD(c->arena, &kept, member->fd);

    bool has_pipe = kept.count && pipe2(ends, O_CLOEXEC) == 0;
    if (has_pipe && VEC_ADD(c->arena, &kept, ends[0]) && fork() == 0)
        hold_until_closed(ends[0], kept.items, kept.count);
    counters_close(c);
    if (has_pipe) {
        close(ends[0]);
        close(ends[1]);
    }
}
