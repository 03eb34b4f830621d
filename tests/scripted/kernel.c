/*
 * Stands in for src/sys/kernel.c, and plays the machine in the folder $HWCOUNT_MACHINE.
 *
 * The folder's sys/ replaces the real one, and its proc/ covers parts of the real one. In its
 * file `rules`, the first line that matches decides, and * matches anything:
 *
 *   counters TOTAL HELD                 the size of a PMU, and how much of it a watchdog holds
 *   precise LEVEL pebs|ibs              the highest precise_ip; IBS then refuses every exclude flag
 *   needs exclude_guest                 hardware events are refused without it, as on Apple's cores
 *   TYPE CONFIG CPU COUNT RUNNING_MS    what an event reads, having been enabled for 1000 ms
 *
 * A negative COUNT is the errno of the open; with no matching line it is ENOENT. Each event that
 * is opened is appended to the file `opens` as: TYPE CONFIG CPU task|cpu leader|member. If the open
 * succeeds, the file `flags` gets its TYPE, CONFIG, and the names of the flags that modifiers set.
 */
#include "sys/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 1024, NS_PER_MS = 1000000, ENABLED_MS = 1000 };

static struct event {
    struct perf_event_attr attr;
    int leader, next; /* descriptors; `next` is 0 for the group's last member */
    long long count, running_ms;
} events[MAX_DESCRIPTORS];

static unsigned long total_counters = 64, held_counters, max_precise;
static bool has_ibs, needs_exclude_guest;

static const char *in_machine(const char *path)
{
    static char joined[PATH_MAX];

    snprintf(joined, sizeof(joined), "%s%s", getenv("HWCOUNT_MACHINE"), path);
    return joined;
}

static bool matches(const char *pattern, unsigned long long value)
{
    return *pattern == '*' || strtoull(pattern, NULL, 0) == value;
}

static void apply_rules(struct event *event, int cpu)
{
    FILE *rules = fopen(in_machine("/rules"), "re");
    char line[256];
    char word[5][32];

    event->count = -ENOENT;
    while (rules && fgets(line, sizeof(line), rules)) {
        int words =
            sscanf(line, "%31s %31s %31s %31s %31s", word[0], word[1], word[2], word[3], word[4]);

        if (words == 3 && strcmp(word[0], "counters") == 0) {
            total_counters = strtoul(word[1], NULL, 0);
            held_counters = strtoul(word[2], NULL, 0);
        } else if (words == 3 && strcmp(word[0], "precise") == 0) {
            max_precise = strtoul(word[1], NULL, 0);
            has_ibs = strcmp(word[2], "ibs") == 0;
        } else if (words == 2 && strcmp(word[0], "needs") == 0) {
            needs_exclude_guest = true;
        } else if (words == 5 && matches(word[0], event->attr.type) &&
                   matches(word[1], event->attr.config) &&
                   matches(word[2], (unsigned long long)cpu)) {
            event->count = strtoll(word[3], NULL, 0);
            event->running_ms = strtoll(word[4], NULL, 0);
            break;
        }
    }
    if (rules)
        fclose(rules);
}

/* The type of the PMU whose counter the event takes, or 0 for none. */
static uint64_t pmu_of(const struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
        return attr->config >> 32 ? attr->config >> 32 : PERF_TYPE_RAW;
    return attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX ? attr->type : 0;
}

static unsigned long counters_taken(int leader)
{
    unsigned long taken = 0;

    for (int fd = leader; fd > 0; fd = events[fd].next)
        taken += pmu_of(&events[fd].attr) != 0;
    return taken;
}

static bool may_join(int leader, const struct perf_event_attr *attr)
{
    for (int fd = leader; fd > 0; fd = events[fd].next)
        if (pmu_of(attr) && pmu_of(&events[fd].attr) && pmu_of(attr) != pmu_of(&events[fd].attr))
            return false;
    return !pmu_of(attr) || counters_taken(leader) < total_counters;
}

static void log_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
    FILE *log = fopen(in_machine("/opens"), "ae");

    if (!log)
        abort();
    fprintf(log, "%u %#llx %d %s %s\n", attr->type, attr->config, cpu, pid < 0 ? "cpu" : "task",
            leader < 0 ? "leader" : "member");
    fclose(log);
}

static void log_flags(const struct perf_event_attr *attr)
{
    FILE *log = fopen(in_machine("/flags"), "ae");

    if (!log)
        abort();
#define NAME_IF_SET(flag) attr->flag ? " " #flag : ""
    fprintf(log, "%u %#llx%s%s%s%s%s%s%s%s", attr->type, attr->config, NAME_IF_SET(pinned),
            NAME_IF_SET(exclusive), NAME_IF_SET(exclude_user), NAME_IF_SET(exclude_kernel),
            NAME_IF_SET(exclude_hv), NAME_IF_SET(exclude_idle), NAME_IF_SET(exclude_host),
            NAME_IF_SET(exclude_guest));
    if (attr->precise_ip)
        fprintf(log, " precise_ip=%u", (unsigned)attr->precise_ip);
    fputc('\n', log);
    fclose(log);
}

/* The errnos are those of Linux's drivers. */
static int check_flags(const struct perf_event_attr *attr)
{
    if (!pmu_of(attr))
        return 0;
    if (attr->precise_ip > max_precise || (needs_exclude_guest && !attr->exclude_guest))
        return -EOPNOTSUPP;
    if (attr->precise_ip && has_ibs &&
        (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
         attr->exclude_host || attr->exclude_guest))
        return -EINVAL;
    return 0;
}

int kernel_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader, unsigned flags)
{
    struct event event = {.attr = *attr};

    (void)flags;
    log_open(attr, pid, cpu, leader);
    apply_rules(&event, cpu);
    if (event.count < 0)
        return (int)event.count;
    if (check_flags(attr) < 0)
        return check_flags(attr);
    if (!may_join(leader, attr))
        return -EINVAL;
    log_flags(attr);

    int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (fd <= 0 || fd >= MAX_DESCRIPTORS)
        abort();
    event.leader = leader < 0 ? fd : leader;
    events[fd] = event;
    while (leader >= 0 && events[leader].next)
        leader = events[leader].next;
    if (leader >= 0)
        events[leader].next = fd;
    return fd;
}

ssize_t kernel_perf_read(int fd, void *buffer, size_t size)
{
    const struct event *event = &events[fd];
    bool runs = counters_taken(event->leader) <= total_counters - held_counters;
    uint64_t words[3 + MAX_DESCRIPTORS] = {runs ? (uint64_t)event->count : 0,
                                           (uint64_t)ENABLED_MS * NS_PER_MS,
                                           runs ? (uint64_t)event->running_ms * NS_PER_MS : 0};
    size_t length = 3;

    if (!runs && events[event->leader].attr.pinned)
        return 0;
    if (event->attr.read_format & PERF_FORMAT_GROUP) {
        for (int member = fd; member; member = events[member].next)
            words[length++] = runs ? (uint64_t)events[member].count : 0;
        words[0] = length - 3;
    }
    if (size < length * sizeof(words[0]))
        return -ENOSPC;
    memcpy(buffer, words, length * sizeof(words[0]));
    return (ssize_t)(length * sizeof(words[0]));
}

int kernel_perf_enable(int leader)
{
    return events[leader].leader == leader ? 0 : -EINVAL;
}

int kernel_perf_disable(int leader)
{
    return kernel_perf_enable(leader);
}

int kernel_perf_filter(int fd, const char *filter)
{
    (void)fd, (void)filter;
    return -EINVAL;
}

int kernel_perf_redirect(int fd, int owner)
{
    (void)fd, (void)owner;
    return 0;
}

/* The ring stays empty. */
int kernel_perf_map(int fd, size_t size, void **ring)
{
    (void)fd;
    *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return *ring == MAP_FAILED ? -errno : 0;
}

void kernel_perf_close(int fd)
{
    for (int each = events[fd].leader; each; each = events[each].next)
        if (events[each].next == fd)
            events[each].next = events[fd].next;
    close(fd);
}

int kernel_open(const char *path)
{
    int fd = open(in_machine(path), O_RDONLY | O_CLOEXEC);

    if (fd < 0 && strncmp(path, "/sys/", 5) != 0)
        fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}
