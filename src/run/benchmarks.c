#include "run/benchmarks.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plan/simulate.h"
#include "run/simulator_values.h"
#include "sys/simulator.h"
#include "sys/tasks.h"

/* So much of a framework's report is shown when its command fails. */
enum { FAILURE_OUTPUT_BYTES = 4000 };

static int make_scratch(struct invocation *command, struct error *error)
{
    const char *parent = secure_getenv("TMPDIR");
    char *folder = (char *)arena_printf(command->arena, "%s/hwcount-XXXXXX",
                                        parent && *parent == '/' ? parent : "/tmp");

    if (command->arena->failed)
        return ERROR_NO_MEMORY(error);
    if (!mkdtemp(folder))
        return ERROR(error, errno, "cannot make a temporary folder, %s: %m", folder);
    command->scratch = folder;
    return 0;
}

static int capture_output(struct benchmark_run *run, struct child_options *child,
                          struct error *error)
{
    int fd = memfd_create("benchmark-output", MFD_CLOEXEC);

    if (fd < 0)
        return ERROR(error, errno, "cannot make a file for the command's output: %m");
    run->output_fd = fd;
    child->output = proc_descriptor_path(run->invocation.arena, fd);
    return 0;
}

static int prepare(struct benchmark_run *run, struct arena *arena, struct child_options *child,
                   struct sim_settings *settings, struct error *error)
{
    struct invocation *command = &run->invocation;
    const char *simulator = simulator_find(arena);
    int rc;

    *command = invocation_of(arena, child->command, child_environment(arena, child));
    command->has_steady_clock = settings->turns.length;
    if (simulator)
        command->plugins =
            arena_printf(arena, "%.*splugins", (int)(basename(simulator) - simulator), simulator);
    if ((rc = run->framework->prepare(command, error)) < 0 ||
        (command->scratch_variable && (rc = make_scratch(command, error)) < 0) ||
        (!command->shows_output && (rc = capture_output(run, child, error)) < 0))
        return rc;
    if (command->scratch)
        invocation_set(command, command->scratch_variable, command->scratch);
    invocation_append(command, NULL);
    VEC_FOR (setting, &command->settings)
        VEC_ADD(arena, &child->environment, *setting);
    child->command = (char **)command->words.items;
    settings->turns.picoseconds *= MAX(command->clock_speed, 1);
    settings->turns.may_gain = command->clock_speed > 1;
    child->starts_simulator = command->is_build_tool;
    settings->options |= SIM_INSIDE | SIM_SECTIONS | command->options;
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

int benchmarks_open_simulation(struct benchmark_run *run, struct simulation *simulation,
                               struct arena *arena, const struct plan *plan,
                               struct child_options *child, struct sim_settings settings,
                               struct error *error)
{
    static const struct hook no_hooks[] = {{0}};
    int rc = run->framework ? prepare(run, arena, child, &settings, error) : 0;

    if (rc < 0)
        return rc;
    rc = simulation_open(simulation, arena, plan, child, child->stability, settings, error);
    simulation->may_lose_processes = run->invocation.kills_workers;
    if (run->framework)
        simulation->server.hooks = run->framework->hooks ? run->framework->hooks : no_hooks;
    return rc;
}

static int read_output(const struct benchmark_run *run, struct findings *f, struct error *error)
{
    struct stat file = {0};

    if (run->output_fd)
        fstat(run->output_fd, &file);

    char *text = arena_array(f->arena, (size_t)file.st_size + 1, 1);
    if (!text)
        return ERROR_NO_MEMORY(error);
    if (file.st_size && pread(run->output_fd, text, (size_t)file.st_size, 0) != file.st_size)
        return ERROR(error, EIO, "cannot read the command's output");
    for (char *zero = text; (zero = memchr(zero, '\0', (size_t)(text + file.st_size - zero)));)
        *zero = ' ';
    f->output = text;
    f->output_size = (size_t)file.st_size;
    return 0;
}

/* Returns false if the framework has hooks, and no file that ran has the first of them. */
static bool has_symbols(const struct framework *framework, const struct range_server *server)
{
    VEC_FOR (file, &server->files)
        if (file->names & 1)
            return true;
    return !framework->hooks || !server->files.count;
}

static int refuse_none_found(const struct framework *framework, const struct range_server *server,
                             struct error *error)
{
    int rc = ERROR(error, ENODATA, "no benchmark of %s was found in the run", framework->name);

    error_hint(error, "%s. --no-benchmarks counts the whole command",
               has_symbols(framework, server)
                   ? framework->remedy
                   : "the symbols by which its timed loops are found are missing; do not strip the "
                     "program, and do not inline the framework's library into it");
    return rc;
}

/* Returns each benchmark's counts of all iterations, SIM_QUANTITIES at a time; or NULL. */
static int64_t *sum_segments(const struct findings *f)
{
    int64_t *sums = arena_array(f->arena, f->benchmarks.count * SIM_QUANTITIES, sizeof(*sums));

    VEC_FOR (segment, &f->segments.list)
        for (size_t i = 0; sums && segment->weight && i < SIM_QUANTITIES; i++)
            sums[segment->benchmark * SIM_QUANTITIES + i] +=
                segment->weight * (int64_t)segment->counts[i];
    return sums;
}

static int check_none_is_empty(const struct findings *f, struct error *error)
{
    const int64_t *sums = sum_segments(f);

    for (size_t i = 0; sums && i < f->benchmarks.count; i++) {
        if (sums[i * SIM_QUANTITIES + SIM_INSTRUCTIONS] > 0)
            continue;

        int rc = ERROR(error, ENODATA, "nothing was counted for the benchmark '%s'",
                       f->benchmarks.items[i].name);
        error_hint(error, "it must run its timed loop, or start the count before it dumps it");
        return rc;
    }
    return 0;
}

int benchmarks_find(struct benchmark_run *run, struct simulation *simulation, struct run_info *info,
                    struct error *error)
{
    struct findings *f = &run->findings;
    int rc;

    if (!run->framework)
        return 0;
    info->framework = run->framework->name;
    *f = (struct findings){.arena = run->invocation.arena};
    if ((rc = read_output(run, f, error)) < 0)
        return rc;
    /* A framework says on its standard output why it failed. */
    if (exit_status_of(info->exit))
        fputs(f->output + f->output_size - MIN(f->output_size, FAILURE_OUTPUT_BYTES), stderr);
    if (simulation->reason.cause && simulation->journal.size)
        return 0;
    f->segments =
        segments_of(f->arena, simulation->journal, !(run->invocation.options & SIM_SECTION_OPEN));
    if ((rc = run->framework->gather(f, error)) < 0 || f->arena->failed)
        return rc < 0 ? rc : ERROR_NO_MEMORY(error);
    if (f->benchmarks.count)
        return check_none_is_empty(f, error);
    if (!exit_status_of(info->exit))
        return refuse_none_found(run->framework, &simulation->server, error);
    simulation->reason =
        reason_of("the command failed before any benchmark had run", "make it succeed");
    return 0;
}

/* What is held depends on the set-up and on earlier benchmarks, and is no sum over iterations. */
static value_vec values_of_loops(struct arena *arena, const struct plan *plan,
                                 const int64_t *counts)
{
    const uint64_t held =
        SIM_BIT(SIM_PEAK_MEMORY) | SIM_BIT(SIM_PEAK_HEAP) | SIM_BIT(SIM_LEAKED_BYTES);
    value_vec values = simulator_values_of(arena, plan, counts);

    for (size_t i = 0; i < values.count; i++) {
        if (!(simulate_quantities_of(&plan->outputs.items[i].expression) & held))
            continue;
        values.items[i].status = STATUS_UNAVAILABLE;
        values.items[i].reason = reason_of("it has no value for one iteration of a benchmark",
                                           "count sim-allocated-bytes or sim-page-faults");
    }
    return values;
}

void benchmarks_evaluate(const struct benchmark_run *run, const struct plan *plan,
                         struct counts *counts)
{
    const struct findings *f = &run->findings;
    const int64_t *sums = f->benchmarks.count ? sum_segments(f) : NULL;
    int64_t total[SIM_QUANTITIES] = {0};

    counts->has_regions = counts->are_benchmarks = run->framework;
    if (!sums)
        return;
    VEC_FOR (benchmark, &f->benchmarks) {
        struct row row = {.id = -1,
                          .name = benchmark->name,
                          .calls = benchmark->iterations,
                          .values = values_of_loops(f->arena, plan, sums)};
        int64_t iterations = (int64_t)benchmark->iterations;

        values_divide(&row.values, benchmark->iterations);
        VEC_ADD(f->arena, &counts->regions, row);
        for (size_t i = 0; i < SIM_QUANTITIES; i++)
            total[i] += (*sums++ + iterations / 2) / iterations;
    }
    counts->values = values_of_loops(f->arena, plan, total);
}

const struct segments *benchmarks_segments(const struct benchmark_run *run)
{
    return run->framework ? &run->findings.segments : NULL;
}

void benchmarks_name_functions(const struct benchmark_run *run, int output, struct counts *counts)
{
    const struct findings *f = &run->findings;

    for (size_t i = 0; output >= 0 && i < f->benchmarks.count && !f->arena->failed; i++) {
        struct value *value = &counts->regions.items[i].values.items[output];

        if (f->benchmarks.items[i].function)
            VEC_ADD(f->arena, &value->own_functions,
                    (struct function_count){f->benchmarks.items[i].function, NULL,
                                            (int64_t)number_to_double(value->number)});
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void benchmarks_close(struct benchmark_run *run)
{
    enum { OPEN_FOLDERS = 16 };

    if (run->output_fd)
        close(run->output_fd);
    if (run->invocation.scratch)
        nftw(run->invocation.scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    run->output_fd = 0;
    run->invocation.scratch = NULL;
}
