#include "run/scripts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/environment.h"
#include "run/java_methods.h"
#include "sys/installed.h"

/* The second gives each interpreted function a frame with its own name. */
#define NODE_FLAGS "--perf-basic-prof --interpreted-frames-native-stack"

/*
 * The map is written at the exit, so compiled methods must stay where they are until then. The
 * first flag lets a Java before 17 run, although it writes no map.
 */
#define JAVA_FLAGS                                                                                 \
    "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "      \
    "-XX:+PreserveFramePointer -XX:-MethodFlushing"

static void append(struct arena *arena, struct child_options *child, const char *name,
                   const char *flags)
{
    const char *earlier = environment_value(child_environment(arena, child), name);

    VEC_ADD(arena, &child->environment,
            arena_join(arena, name, "=", arena_join(arena, earlier, " ", flags)));
}

void scripts_ask_for_names(struct arena *arena, struct child_options *child)
{
    const char *preload = installed_file_find(arena, "run", "hwcount-scripts.cjs");

    VEC_ADD(arena, &child->environment, "PYTHONPERFSUPPORT=1");
    append(arena, child, "JAVA_TOOL_OPTIONS", JAVA_FLAGS);
    append(arena, child, "NODE_OPTIONS", NODE_FLAGS);
    if (preload)
        append(arena, child, "NODE_OPTIONS", arena_printf(arena, "--require \"%s\"", preload));
}

void scripts_prepare_simulation(struct arena *arena, const struct plan *plan,
                                struct child_options *child, struct sim_settings *settings)
{
    scripts_ask_for_names(arena, child);
    if (!plan->simulator.inside.count)
        return;
    settings->options |= SIM_INSIDE_SCRIPTS;
    VEC_ADD(arena, &child->environment, "HWCOUNT_NO_INLINING=1");

    struct java_request java = java_methods_request(arena, &plan->simulator.inside);
    if (!java.flags)
        return;
    append(arena, child, "JAVA_TOOL_OPTIONS", java.flags);
    VEC_ADD(arena, &child->environment, java.setting);
}

void scripts_show_objects(struct arena *arena, struct child_options *child)
{
    if (!environment_value(child_environment(arena, child), "PYTHONMALLOC"))
        VEC_ADD(arena, &child->environment, "PYTHONMALLOC=malloc");
}

bool scripts_python_uses_malloc(struct arena *arena, const struct child_options *child)
{
    const char *value = environment_value(child_environment(arena, child), "PYTHONMALLOC");

    return value && strncmp(value, "malloc", strlen("malloc")) == 0;
}

const char *scripts_unseen_heap(enum runtime runtime, bool python_uses_malloc)
{
    if (runtime == RUNTIME_OLD_PYTHON || runtime == RUNTIME_PYTHON)
        return python_uses_malloc ? NULL
                                  : "Python keeps its small objects in pools of its own, so they "
                                    "are not counted; add --env PYTHONMALLOC=malloc.";
    return runtime ? "The runtime keeps the script's objects in a heap of its own, so they are not "
                     "counted; -e sim-page-faults shows where memory is first used."
                   : NULL;
}

bool scripts_python_writes_map(struct arena *arena, const struct child_options *child)
{
    const char *value = environment_value(child_environment(arena, child), "PYTHONPERFSUPPORT");

    return value && strtol(value, NULL, 10) != 0;
}

void scripts_remove_map(pid_t pid, struct timespec began)
{
    char path[32];
    struct stat status;

    snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
    /* A file's time comes from a coarser clock, which can lag. */
    if (lstat(path, &status) == 0 && status.st_mtime >= began.tv_sec - 1)
        unlink(path);
}

void scripts_remove_maps(struct journal journal, struct timespec began)
{
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);)
        if (entry.head.kind == SIM_BEGAN || entry.head.kind == SIM_THREAD)
            scripts_remove_map((pid_t)entry.head.pid, began);
}
