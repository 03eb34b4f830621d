#include "run/measure_options.h"

#include "analyze/conditions.h"
#include "frameworks/frameworks.h"
#include "plan/build.h"
#include "run/uprobe_sites.h"
#include "run/variables.h"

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

const struct framework *measure_recognise_framework(struct arena *arena,
                                                    const struct run_options *run)
{
    return run->command ? framework_recognise(arena, run->command, variables_of_command(arena, run))
                        : NULL;
}

static int settle_framework(struct arena *arena, struct measure_options *options,
                            struct error *error)
{
    struct run_options *run = &options->run;

    if (run->per_call && !options->simulator.inside.count)
        return ERROR(error, EINVAL, "--per-call needs --inside");
    if (!options->simulator.counts_benchmarks)
        return 0;
    if (options->simulator.inside.count || run->has_regions || run->per_thread)
        return ERROR(error, EINVAL,
                     "--benchmarks cannot go with --inside, --regions or --per-thread");
    /* A framework chooses its iterations by the clock, which then follows the work. */
    if (!options->has_chosen_stability)
        run->stability = STABILITY_SAFE;
    if (!run->framework)
        run->framework = measure_recognise_framework(arena, run);
    if (!run->framework) {
        string_vec names = framework_names(arena);
        int rc = ERROR(error, EINVAL,
                       "--benchmarks: the command is of no framework that hwcount recognises");

        error_hint(error, "if a script starts it, name it with --benchmarks=FRAMEWORK: %s",
                   names_text(arena, &names));
        return rc;
    }
    if (run->framework->refusal) {
        int rc = ERROR(error, ENOTSUP, "the benchmarks of %s cannot be counted one by one",
                       run->framework->name);

        error_hint(error, "%s", run->framework->refusal);
        return rc;
    }
    return 0;
}

int measure_plan(struct machine *machine, struct measure_options *options, struct plan *plan,
                 struct error *error)
{
    const struct run_options *run = &options->run;
    bool is_launch = run->command && !run_attaches(run);
    bool is_profile = purpose_is_profile(options->purpose);
    const struct uprobe_use use = {run, is_profile, options->runs_other_commands};
    struct plan_options wanted = {
        .purpose = options->purpose,
        .simulate = options->simulate,
        .simulator = options->simulator,
        .obstacle = find_obstacle(run),
        .uprobes = {uprobe_sites_find, &use},
        .simulates_only_if_asked = run->is_strict,
        .has_rusage = is_launch && !is_profile && !run->delay_ns && !run->no_inherit,
        .in_passes = run->in_passes,
        /* Each sample names its thread, so a profile needs nothing more. */
        .by_thread = is_launch && !is_profile && run->per_thread};

    machine->counts_all_cpus = run->on_cpus && !run->cpus.count && !run->cgroup;

    int rc = settle_framework(machine->arena, options, error);

    wanted.simulator.lacks_turns = !run_turns(run).length;
    return rc < 0 ? rc : plan_build(machine, &options->request, &wanted, plan, error);
}
