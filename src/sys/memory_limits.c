#include "sys/memory_limits.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "sys/files.h"

/* Reads a line of /proc/meminfo or /proc/self/status, which give sizes in KiB. */
static uint64_t size_in(struct arena *arena, const char *path, const char *key, uint64_t otherwise)
{
    const char *text = file_field(arena, file_text(arena, path), key);

    return text ? strtoull(text, NULL, 10) * 1024 : otherwise;
}

static uint64_t left_of_limit(struct arena *arena, int resource, const char *usage)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) < 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;

    uint64_t used = size_in(arena, "/proc/self/status", usage, 0);
    return limit.rlim_cur - MIN(used, limit.rlim_cur);
}

/* The usage includes the page cache, which gives way, so only the limit is looked at. */
static uint64_t cgroup_limit(struct arena *arena)
{
    const char *groups = file_text(arena, "/proc/self/cgroup");
    const char *group = groups ? strstr(groups, "0::/") : NULL;
    uint64_t least =
        (uint64_t)file_number(arena, "/sys/fs/cgroup/memory/memory.limit_in_bytes", -1);

    for (int end = group ? (int)strcspn(group + 3, "\n") : -1; end >= 0; end--) {
        if (!strchr("/\n", group[3 + end]))
            continue;

        const char *path = arena_printf(arena, "/sys/fs/cgroup%.*s/memory.max", end, group + 3);
        uint64_t limit = (uint64_t)file_number(arena, path, -1);
        least = MIN(least, limit);
    }
    return least;
}

uint64_t memory_available(void)
{
    struct arena arena = {0};
    const uint64_t limits[] = {left_of_limit(&arena, RLIMIT_AS, "VmSize"),
                               left_of_limit(&arena, RLIMIT_DATA, "VmData"), cgroup_limit(&arena),
                               size_in(&arena, "/proc/meminfo", "MemAvailable", UINT64_MAX)};
    uint64_t least = UINT64_MAX;

    arena_free(&arena);
    for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
        least = MIN(least, limits[i]);
    return least;
}

bool memory_has_room(uint64_t size)
{
    void *trial = mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return trial != MAP_FAILED && munmap(trial, size + 1) == 0;
}
