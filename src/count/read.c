/* Starting, rotating and reading open counters. */
#include <sched.h>
#include <string.h>

#include "count/open_counters.h"
#include "sys/clock.h"

void counters_enable(struct open_counters *c, const struct open_group *open)
{
    /* It would read as a counter whose task slept: a 0 that looks true. */
    if (kernel_perf_enable(open->members.items[0].fd) < 0)
        VEC_FOR (member, &open->members)
            c->readings.reasons[member->counter->index] = reason_of(
                "the kernel would not start its counter", "'hwcount doctor' checks the machine");
}

void counters_start(struct open_counters *c)
{
    c->turn = 1;
    VEC_FOR (open, &c->groups)
        if (open->group->turn <= 1 &&
            (!c->options.starts_on_exec || c->readings.targets.items[open->row].pid < 0))
            counters_enable(c, open);
}

/* The old turn ends everywhere before the new one begins, or their events would collide. */
void counters_next_turn(struct open_counters *c)
{
    VEC_FOR (open, &c->groups)
        if (open->group->turn == c->turn)
            kernel_perf_disable(open->members.items[0].fd);
    c->turn = c->turn % c->plan->turns + 1;
    VEC_FOR (open, &c->groups)
        if (open->group->turn == c->turn)
            counters_enable(c, open);
}

/* An inherited group cannot be read while one of its threads is half made or half gone. */
ssize_t counters_read_with_retries(int fd, uint64_t *buffer, size_t words)
{
    ssize_t length = kernel_perf_read(fd, buffer, words * sizeof(*buffer));
    int64_t deadline = length == -ECHILD ? clock_now() + 2 * SECOND : 0;

    while (length == -ECHILD && clock_now() < deadline) {
        sched_yield();
        length = kernel_perf_read(fd, buffer, words * sizeof(*buffer));
    }
    return length;
}

static struct reason why_unread(struct open_counters *c, ssize_t length)
{
    if (length == 0)
        return reason_of("it is pinned, and found no free counter",
                         "leave out :D, or use --passes");
    return reason_of(arena_printf(c->machine->arena, "the kernel would not give its count (%s)",
                                  strerror(length < 0 ? (int)-length : EIO)),
                     "count it outside a group");
}

/* Alone: count, enabled, running. As a group: members, enabled, running, and each count. */
static void read_members(struct open_counters *c, const struct open_group *open, size_t first,
                         size_t count)
{
    size_t words = open->reads_as_one ? count + 3 : 3;
    ssize_t length = counters_read_with_retries(open->members.items[first].fd, c->buffer, words);

    for (size_t i = 0; i < count; i++) {
        size_t column = open->members.items[first + i].counter->index;

        if (length == (ssize_t)(words * sizeof(uint64_t)))
            reading_add_cpu(reading_table_cell(&c->readings, open->row, column),
                            (struct reading){c->buffer[open->reads_as_one ? 3 + i : 0],
                                             c->buffer[1], c->buffer[2], true, false});
        else if (!c->readings.reasons[column].cause && !c->options.is_own)
            c->readings.reasons[column] = why_unread(c, length);
    }
}

void counters_read_group(struct open_counters *c, const struct open_group *open)
{
    size_t step = open->reads_as_one ? open->members.count : 1;

    for (size_t first = 0; first < open->members.count; first += step)
        read_members(c, open, first, step);
}

void counters_read(struct open_counters *c)
{
    /* A task that has ended keeps its readings. */
    VEC_FOR (open, &c->groups)
        VEC_FOR (member, &open->members)
            *reading_table_cell(&c->readings, open->row, member->counter->index) =
                (struct reading){0};
    /* A counter that is read after its clock can never seem to have missed time that it ran. */
    VEC_FOR (open, &c->groups)
        if (open->group->is_clock)
            counters_read_group(c, open);
    VEC_FOR (open, &c->groups)
        if (!open->group->is_clock)
            counters_read_group(c, open);
}
