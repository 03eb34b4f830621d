#include "sys/host.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "base/text.h"

/* Slurm comes last: under mpirun in a batch job, its rank is the same in every process. */
static const struct launcher_variables {
    const char *rank, *ranks, *job, *step;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_NAMESPACE", NULL},
    {"PMI_RANK", "PMI_SIZE", "SLURM_JOB_ID", "SLURM_STEP_ID"},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
};

static long number_in(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    uint64_t number;

    return text && text_to_u64(text, &number) == 0 && number <= INT_MAX ? (long)number : otherwise;
}

struct host host_describe(struct arena *arena)
{
    struct utsname system = {0};

    uname(&system);

    struct host host = {arena_keep(arena, system.nodename), arena_keep(arena, system.release),
                        arena_keep(arena, system.machine), .rank = -1};
    for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
        const struct launcher_variables *names = &launchers[i];
        const char *step = names->step ? getenv(names->step) : NULL;

        host.rank = number_in(names->rank, -1);
        if (host.rank < 0)
            continue;
        host.ranks = number_in(names->ranks, 0);
        host.job = getenv(names->job);
        if (host.job && step)
            host.job = arena_join(arena, host.job, ".", step);
        break;
    }
    return host;
}

const char *host_time_text(struct arena *arena, time_t when)
{
    char text[32];
    struct tm parts;

    return arena_copy(arena, text, strftime(text, sizeof(text), "%FT%TZ", gmtime_r(&when, &parts)));
}

time_t host_time_of(const char *text)
{
    struct tm parts = {0};

    return text && strptime(text, "%FT%TZ", &parts) ? timegm(&parts) : 0;
}
