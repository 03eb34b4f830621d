#include "sys/host.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "base/text.h"

struct host host_describe(struct arena *arena)
{
    struct utsname system = {0};

    uname(&system);
    return (struct host){arena_printf(arena, "%s", system.nodename),
                         arena_printf(arena, "%s", system.release),
                         arena_printf(arena, "%s", system.machine)};
}

long host_rank(void)
{
    /* Slurm's comes last: under mpirun in a batch job it is the same for every rank. */
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};

    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const char *text = getenv(names[i]);
        uint64_t rank;

        if (text && text_to_u64(text, &rank) == 0 && rank <= INT_MAX)
            return (long)rank;
    }
    return -1;
}
