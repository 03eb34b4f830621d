#include "sys/tracefs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/files.h"
#include "sys/kernel.h"

static int find_tracefs(struct machine *machine)
{
    static const char *const places[] = {"/sys/kernel/tracing/events",
                                         "/sys/kernel/debug/tracing/events"};

    for (size_t i = 0; i < ARRAY_SIZE(places) && !machine->tracefs; i++) {
        int fd = kernel_open(places[i]);

        if (fd >= 0) {
            machine->tracefs = places[i];
            close(fd);
        } else if (i == 0) {
            /* A closed debugfs says nothing of whether tracefs is mounted. */
            machine->tracefs_errno = -fd;
        }
    }
    return machine->tracefs ? 0 : -machine->tracefs_errno;
}

/* A folder is read once: a list may name thousands of the tracepoints in it. */
int tracefs_names(struct machine *machine, const char *subsystem, const string_vec **names)
{
    struct arena *arena = machine->arena;
    const char *key = subsystem ? subsystem : "";
    string_vec all = {0};
    int rc;

    if ((*names = map_find(&machine->tracefs_folders, key, strlen(key))))
        return 0;
    if ((rc = find_tracefs(machine)) < 0 ||
        (rc = file_names(arena, arena_join(arena, machine->tracefs, "/", key), &all)) < 0)
        return rc;

    string_vec *kept =
        map_value(map_entry(arena, &machine->tracefs_folders, key, strlen(key), sizeof(all)));
    VEC_FOR (name, &all)
        if (kept && !name_in_list(*name, "enable,filter,header_page,header_event"))
            VEC_ADD(arena, kept, *name);
    *names = kept;
    return kept ? 0 : -ENOMEM;
}

long tracefs_id(struct machine *machine, const char *subsystem, const char *name)
{
    const char *path =
        arena_printf(machine->arena, "%s/%s/%s/id", machine->tracefs, subsystem, name);

    errno = EINVAL;
    long id = file_number(machine->arena, path, -1);
    return id < 0 ? -errno : id;
}

long tracefs_field_offset(struct machine *machine, const char *subsystem, const char *name,
                          const char *field)
{
    struct arena *arena = machine->arena;
    const char *format =
        file_text(arena, arena_printf(arena, "%s/%s/%s/format", machine->tracefs, subsystem, name));
    const char *lead = arena_printf(arena, "field:%s;\toffset:", field);
    const char *found = format ? strstr(format, lead) : NULL;

    return found ? strtol(found + strlen(lead), NULL, 10) : -1;
}

struct reason tracefs_advice(struct machine *machine, int failure)
{
    if (failure == -EACCES || failure == -EPERM)
        return reason_of("tracepoints are listed in tracefs, which this user may not read",
                         "run as root, or open it to a group: mount -o remount,mode=750,gid=GROUP "
                         "/sys/kernel/tracing");
    if (!machine->tracefs)
        return reason_of("tracepoints need tracefs, which is not mounted",
                         "as root, run: mount -t tracefs nodev /sys/kernel/tracing");
    return reason_of(
        arena_printf(machine->arena, "tracefs has no id for it (%s)", strerror(-failure)),
        "choose another tracepoint");
}
