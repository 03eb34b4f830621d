#include "sys/simulator.h"

#include "sys/installed.h"

const char *simulator_find(struct arena *arena)
{
    return installed_file_find(arena, "translator", "hwcount-sim");
}

struct reason simulator_advice(void)
{
#ifdef __x86_64__
    return reason_of("this hwcount has no simulator",
                     "install libzydis-dev (on Fedora, zydis-devel), and build hwcount with "
                     "-Dsimulator=enabled");
#elif defined(__aarch64__)
    return reason_of("this hwcount has no simulator", "build hwcount with -Dsimulator=enabled");
#else
    return reason_of("the simulator is for x86-64 and arm64 only",
                     "use such a machine, or one with a PMU");
#endif
}
