#include "lib/descriptor_guard.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>

/* The kernel's table of descriptors grows to the highest number, and each fork copies it. */
enum { MAX_FIRST_NUMBER = 16384 };

struct counter_descriptor descriptor_identify(int fd)
{
    struct counter_descriptor descriptor = {.fd = fd};

    ioctl(fd, PERF_EVENT_IOC_ID, &descriptor.id);
    return descriptor;
}

bool descriptor_is_same(struct counter_descriptor descriptor)
{
    return !descriptor.id || descriptor_identify(descriptor.fd).id == descriptor.id;
}

void guard_init(struct descriptor_guard *guard, struct open_counters *counters)
{
    *guard = (struct descriptor_guard){.counters = counters};
    VEC_FOR (group, &counters->groups)
        VEC_FOR (member, &group->members)
            VEC_ADD(counters->arena, &guard->descriptors, descriptor_identify(member->fd));
}

static bool move_all(struct descriptor_guard *guard, int first_number)
{
    size_t position = 0;

    VEC_FOR (group, &guard->counters->groups) {
        VEC_FOR (member, &group->members) {
            if (member->fd < first_number) {
                int moved = fcntl(member->fd, F_DUPFD_CLOEXEC, first_number);

                if (moved < 0)
                    return false;
                kernel_perf_close(member->fd);
                member->fd = moved;
            }
            if (position < guard->descriptors.count)
                guard->descriptors.items[position++].fd = member->fd;
        }
    }
    return true;
}

/* A descriptor stays usable when the limit falls below its number. */
static bool move_above(struct descriptor_guard *guard, struct rlimit limit)
{
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    struct rlimit now;

    if (limit.rlim_cur >= limit.rlim_max || limit.rlim_cur > MAX_FIRST_NUMBER ||
        setrlimit(RLIMIT_NOFILE, &raised) < 0)
        return false;

    bool is_moved = move_all(guard, (int)limit.rlim_cur);
    /* Another thread of the program may have set a limit of its own meanwhile. */
    if (getrlimit(RLIMIT_NOFILE, &now) == 0 && now.rlim_cur == raised.rlim_cur)
        setrlimit(RLIMIT_NOFILE, &limit);
    return is_moved;
}

bool guard_move_aside(struct descriptor_guard *guard)
{
    struct rlimit limit;

    if (!guard->descriptors.count || getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return true;
    guard->is_out_of_reach = move_above(guard, limit);
    return guard->is_out_of_reach ||
           move_all(guard, (int)MIN(limit.rlim_cur / 2, MAX_FIRST_NUMBER));
}

static void check(struct descriptor_guard *guard, bool only_leaders)
{
    size_t position = 0;

    VEC_FOR (group, &guard->counters->groups) {
        VEC_FOR (member, &group->members) {
            if (position == guard->descriptors.count)
                return;

            struct counter_descriptor descriptor = guard->descriptors.items[position++];
            if ((member == group->members.items || !only_leaders) &&
                !descriptor_is_same(descriptor))
                member->fd = -1;
        }
    }
}

void guard_check_leaders(struct descriptor_guard *guard)
{
    if (guard->counters && !guard->is_out_of_reach)
        check(guard, true);
}

void guard_check_all(struct descriptor_guard *guard)
{
    if (guard->counters)
        check(guard, false);
}
