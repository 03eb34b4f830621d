#include "sys/simulator.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *simulator_find(struct arena *arena)
{
    static const char *const folders[] = {"translator", SIMULATOR_FROM_BINDIR};
    char self[PATH_MAX] = "";

    if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
        return NULL;
    *basename(self) = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        const char *path = arena_printf(arena, "%s%s/hwcount-sim", self, folders[i]);

        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

struct reason simulator_advice(void)
{
#ifdef __x86_64__
    return reason_of("this hwcount has no simulator",
                     "install libzydis-dev (on Fedora, zydis-devel), and build hwcount with "
                     "-Dsimulator=enabled");
#else
    return reason_of("the simulator is for x86-64 only",
                     "use a machine of that kind, or one with a PMU");
#endif
}
