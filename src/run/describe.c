#include "run/describe.h"

#include "sys/host.h"

void describe_host(struct machine *machine, const struct measure_options *options,
                   struct run_info *run)
{
    struct host host = host_describe(machine->arena);

    run->host = host.name;
    run->kernel = host.kernel;
    run->architecture = host.architecture;
    run->rank = host.rank;
    run->ranks = host.ranks;
    run->job = host.job;
    run->tags = options->tags;
}

void describe_for_saving(struct machine *machine, time_t started, struct run_info *run)
{
    run->cpu = machine_cpu_name(machine);
    run->started = host_time_text(machine->arena, started);
}

void describe_sets(struct arena *arena, const struct plan *plan, struct result *result)
{
    VEC_FOR (set, &plan->sets)
        VEC_ADD(arena, &result->guides,
                (struct guide){db_string((*set)->name), db_string((*set)->guide)});
}
