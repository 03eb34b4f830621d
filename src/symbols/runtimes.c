#include "symbols/runtimes.h"

#include <fnmatch.h>
#include <string.h>

#include "base/arena.h"

enum runtime runtime_of(const char *path)
{
    /* These are without the "lib" of a library. The first that matches counts. */
    static const struct {
        const char *pattern;
        enum runtime runtime;
    } files[] = {
        {"python2*", RUNTIME_OLD_PYTHON},
        {"python3.[0-9]", RUNTIME_OLD_PYTHON},
        {"python3.[0-9][!0-9]*", RUNTIME_OLD_PYTHON},
        {"python3.1[01]*", RUNTIME_OLD_PYTHON},
        {"python3*", RUNTIME_PYTHON},
        {"python", RUNTIME_PYTHON},
        {"node", RUNTIME_NODE},
        {"nodejs", RUNTIME_NODE},
        {"node.so*", RUNTIME_NODE},
        {"jvm.so", RUNTIME_JAVA},
        {"coreclr.so", RUNTIME_DOTNET},
    };
    const char *name = basename(path);

    if (strncmp(name, "lib", strlen("lib")) == 0)
        name += strlen("lib");
    for (size_t i = 0; i < ARRAY_SIZE(files); i++)
        if (*name == *files[i].pattern && fnmatch(files[i].pattern, name, 0) == 0)
            return files[i].runtime;
    return RUNTIME_NONE;
}

const char *runtime_remedy(enum runtime runtime)
{
    static const char *const remedies[RUNTIMES] = {
        [RUNTIME_NONE] = "have the runtime write /tmp/perf-PID.map or a jitdump",
        [RUNTIME_OLD_PYTHON] = "use Python 3.12 or later, as no earlier one can name them",
        [RUNTIME_PYTHON] = "start Python with -X perf",
        [RUNTIME_NODE] = "start Node with --perf-basic-prof --interpreted-frames-native-stack",
        [RUNTIME_JAVA] =
            ("start Java 17 or later with -XX:+PreserveFramePointer, and run 'jcmd PID "
             "Compiler.perfmap' before the recording ends"),
        [RUNTIME_DOTNET] = "set DOTNET_PerfMapEnabled=1",
    };

    return remedies[runtime];
}
