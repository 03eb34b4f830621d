/* Where the kernel is to put the breakpoints that count a function's entries. */
#pragma once

#include <sys/stat.h>

#include "event/definition.h"

struct uprobe_site {
    const char *path;
    uint64_t offset;
    struct stat file; /* As it was when the offset was found. */
};

struct uprobe_sites {
    VEC(struct uprobe_site) sites;
    const char *approximation; /* Why their count is not quite that of the calls, or NULL. */
    bool may_loop;             /* A function may branch to its own entry, which a uprobe counts. */
    struct reason reason;      /* Why there are none. */
};

/* Symbols are read by the command alone, so the planner is given this way to them. */
struct uprobe_finder {
    struct uprobe_sites (*find)(struct arena *arena, const void *context, struct call_target call);
    const void *context;
};

/* In another build of the file, the offset could lie in the middle of an instruction. */
static inline struct reason uprobe_site_check(const struct uprobe_site *site)
{
    struct stat now;

    if (stat(site->path, &now) == 0 && now.st_ino == site->file.st_ino &&
        now.st_mtim.tv_sec == site->file.st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == site->file.st_mtim.tv_nsec)
        return NO_REASON;
    return reason_of("the function's file has changed since its symbols were read",
                     "build it before hwcount starts, or use --simulate");
}
