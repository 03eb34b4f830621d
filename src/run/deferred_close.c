#include "run/deferred_close.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* It must hold nothing of the user's, or whoever reads our output would wait for it after all. */
static _Noreturn void hold_until_closed(int pipe_end, int *kept, size_t count)
{
    unsigned next = 0;
    char none;

    qsort(kept, count, sizeof(*kept), by_number);
    for (size_t i = 0; i < count; next = (unsigned)kept[i++] + 1)
        if ((unsigned)kept[i] > next)
            close_range(next, (unsigned)kept[i] - 1, 0);
    close_range(next, UINT_MAX, 0);
    _exit(chdir("/") < 0 || read(pipe_end, &none, 1) != 0);
}

void close_deferred(struct open_counters *c)
{
    VEC(int) kept = {0};
    int ends[2];

    VEC_FOR (open, &c->groups)
        VEC_FOR (member, &open->members)
            if (member->counter->encoding.type == PERF_TYPE_TRACEPOINT)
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
