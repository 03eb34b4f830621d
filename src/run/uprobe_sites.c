#include "run/uprobe_sites.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process/environment.h"
#include "process/executable.h"
#include "run/libraries.h"
#include "run/variables.h"
#include "symbols/function_entries.h"

/* The process may have another root, so its files are reached through that. */
static void add_mapped_files(struct arena *arena, pid_t task, string_vec *paths)
{
    FILE *maps = fopen(arena_printf(arena, "/proc/%d/maps", task), "re");
    char line[PATH_MAX + 128];

    while (maps && fgets(line, sizeof(line), maps)) {
        const char *path = strchr(line, '/'), *modes = strchr(line, ' ');

        if (!path || !modes || strncmp(modes, " r-x", 4) != 0)
            continue;
        path = arena_copy(arena, path, strcspn(path, "\n"));

        const char *through_root = arena_printf(arena, "/proc/%d/root%s", task, path);
        strings_intern(arena, paths, file_is_library(through_root, path) ? path : through_root);
    }
    if (maps)
        fclose(maps);
}

static string_vec files_of(struct arena *arena, const struct run_options *run)
{
    string_vec paths = {0};
    const char *program;

    VEC_FOR (pid, &run->pids)
        add_mapped_files(arena, *pid, &paths);
    VEC_FOR (tid, &run->tids)
        add_mapped_files(arena, *tid, &paths);
    if (run->pids.count || run->tids.count || !run->command)
        return paths;

    char **environment = variables_of_command(arena, run);
    if (executable_check(arena, run->command[0], environment, &program) != 0)
        return paths;
    paths = libraries_of(arena, program, environment);
    VEC_ADD(arena, &paths, program);
    return paths;
}

/* The kernel reads a uprobe's path from each task that inherits it, and fails that task's fork. */
static struct reason find_obstacle(const struct uprobe_use *use, bool has_path)
{
    const struct run_options *run = use->run;

    if (run->has_regions)
        return reason_of("a program cannot open uprobes for its regions", NULL);
    if (use->runs_other_commands && !has_path)
        return reason_of("each command may have the function in another place",
                         "name one file for all, as in call:./libwork.so:FUNCTION");
    if (use->is_profile && run_inherits(run) && !run->on_cpus)
        return reason_of("samples of a uprobe cannot follow new threads", "use -t or -a");
    return NO_REASON;
}

static bool has_file(const struct uprobe_sites *found, const struct stat *file)
{
    VEC_FOR (site, &found->sites)
        if (site->file.st_dev == file->st_dev && site->file.st_ino == file->st_ino)
            return true;
    return false;
}

static void search(struct arena *arena, const char *path, const char *function,
                   struct uprobe_sites *found)
{
    struct binary binary = binary_at_path(arena, path);
    struct function_entries entries = {0};

    if (binary_is_readable(&binary) && !has_file(found, &binary.status))
        entries = function_entries_find(&binary, function);
    VEC_FOR (range, &entries.ranges) {
        VEC_ADD(arena, &found->sites, (struct uprobe_site){path, range->entry, binary.status});
        found->may_loop |= function_may_loop_to_entry(&binary, range);
    }
    if (entries.is_inlined)
        found->approximation = function_inlined_note(arena, function);
    if (entries.is_indirect)
        found->reason = function_indirect_reason(arena, function);
    binary_close(&binary);
}

struct uprobe_sites uprobe_sites_find(struct arena *arena, const void *context,
                                      struct call_target call)
{
    const struct uprobe_use *use = context;
    bool has_path = call.library && strchr(call.library, '/');
    struct uprobe_sites found = {.reason = find_obstacle(use, has_path)};
    const char *debug_servers = "DEBUGINFOD_URLS";
    char **own_environment = environ;

    if (found.reason.cause)
        return found;

    string_vec paths = has_path ? (string_vec){&call.library, 1, 1} : files_of(arena, use->run);
    /* elfutils would download debug data from the servers that the variable names. */
    environ = environment_apply(arena, &(string_vec){&debug_servers, 1, 1}, false);
    VEC_FOR (path, &paths)
        if (!call.library || file_is_library(*path, call.library))
            search(arena, *path, call.function, &found);
    environ = own_environment;
    if (!found.sites.count)
        found.reason =
            reason_of(arena_printf(arena, "no function named '%s' was found in %s", call.function,
                                   call.library ? call.library
                                                : "the program or the libraries that it links"),
                      has_path ? "'nm' lists the file's symbols"
                               : "give its file's path, as in call:./libwork.so:FUNCTION");
    return found;
}
