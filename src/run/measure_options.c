#include "run/measure_options.h"
#include "plan/build.h"

static struct simulator_obstacle find_obstacle(const struct run_options *run)
{
    static const char own_time[] = "time would be the simulator's";

    if (run_attaches(run))
        return (struct simulator_obstacle){"-p, -t, -a, -C or -G",
                                           "only a command that hwcount launches can be simulated"};
    if (run->interval_ns)
        return (struct simulator_obstacle){"-I", own_time};
    if (run->delay_ns)
        return (struct simulator_obstacle){"-D", own_time};
    if (run->no_inherit)
        return (struct simulator_obstacle){"--no-inherit",
                                           "use --per-thread to see the first thread alone"};
    return (struct simulator_obstacle){0};
}

int measure_plan(struct machine *machine, const struct measure_options *options, struct plan *plan,
                 struct error *error)
{
    const struct run_options *run = &options->run;
    bool is_launch = run->command && !run_attaches(run);
    bool is_profile = purpose_is_profile(options->purpose);
    const struct plan_options wanted = {
        .purpose = options->purpose,
        .simulate = options->simulate,
        .simulator = options->simulator,
        .obstacle = find_obstacle(run),
        .simulates_only_if_asked = run->is_strict,
        .has_rusage = is_launch && !is_profile && !run->delay_ns && !run->no_inherit,
        .in_passes = run->in_passes,
        /* Each sample names its thread, so a profile needs nothing more. */
        .by_thread = is_launch && !is_profile && run->per_thread};

    machine->counts_all_cpus = run->on_cpus && !run->cpus.count && !run->cgroup;
    return plan_build(machine, &options->request, &wanted, plan, error);
}
