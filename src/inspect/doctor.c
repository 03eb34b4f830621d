#include "inspect/doctor.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "count/ring.h"
#include "event/cpus.h"
#include "event/native.h"
#include "plan/build.h"
#include "plan/diagnose.h"
#include "plan/probe.h"
#include "sys/files.h"
#include "sys/host.h"
#include "sys/pfm.h"
#include "sys/simulator.h"
#include "sys/tracefs.h"
#include "sys/user_read.h"

struct doctor {
    struct machine *machine;
    struct arena *arena;
    struct doctor_findings *findings;
};

static void find(struct doctor *d, const char *name, enum health health, const char *value,
                 struct reason reason)
{
    VEC_ADD(d->arena, &d->findings->findings, (struct finding){name, value, health, reason});
}

/* Plans the event as a run would, so that doctor gives the same reasons. */
static struct expression try_event(struct doctor *d, const char *name)
{
    static const struct plan_options options = {.probes_all = true};
    struct error error;
    struct plan plan;

    if (plan_events(d->machine, name, &options, &plan, &error) < 0)
        return (struct expression){.reason = reason_of(arena_keep(d->arena, error.message), NULL)};
    return plan.outputs.items[0].expression;
}

static struct counter *counter_named(struct doctor *d, const char *name)
{
    struct expression expression = try_event(d, name);

    return expression.reason.cause ? NULL : expression_single(&expression)->parts.items[0];
}

static void check_machine(struct doctor *d)
{
    const char *hypervisor = machine_hypervisor(d->machine);
    const char *container = machine_container(d->machine);
    struct host host = host_describe(d->arena);

    find(d, "cpu", HEALTH_INFO,
         arena_printf(d->arena, "%s, %zu online", machine_cpu_name(d->machine),
                      machine_cpus(d->machine).count),
         NO_REASON);
    find(d, "kernel", HEALTH_INFO,
         arena_printf(d->arena, "Linux %s on %s", host.kernel, host.architecture), NO_REASON);
    find(d, "hypervisor", HEALTH_INFO, hypervisor ? hypervisor : "none found", NO_REASON);
    find(d, "container", HEALTH_INFO, container ? container : "none found", NO_REASON);
}

/* A report of a wrong count needs the very model, as errata go by stepping and microcode. */
static void identify_cpu(struct doctor *d)
{
    const struct cpu_id *id = machine_cpu_id(d->machine);
    const char *microcode = machine_cpu_field(d->machine, "microcode");

    find(d, "cpu-id", HEALTH_INFO,
         arena_printf(d->arena, "%s family %u model 0x%x stepping %u%s%s, SMT %s", id->vendor,
                      id->family, id->model, id->stepping, *microcode ? ", microcode " : "",
                      microcode, machine_has_smt(d->machine) ? "on" : "off"),
         NO_REASON);
}

static void check_access(struct doctor *d)
{
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = 1,
                                   .exclude_kernel = 1};
    enum perf_access access = machine_access(d->machine);
    long paranoid = machine_paranoid(d->machine);
    range_vec cpus = machine_cpus(d->machine);

    find(d, "paranoid", HEALTH_INFO,
         paranoid == PARANOID_UNKNOWN ? "unknown" : arena_printf(d->arena, "%ld", paranoid),
         NO_REASON);
    find(d, "capabilities", HEALTH_INFO,
         machine_has_perfmon(d->machine) ? "CAP_PERFMON or CAP_SYS_ADMIN"
                                         : "neither CAP_PERFMON nor CAP_SYS_ADMIN",
         NO_REASON);
    find(d, "seccomp", HEALTH_INFO,
         machine_has_seccomp_filter(d->machine) ? "a filter is active" : "no filter", NO_REASON);
    if (access == ACCESS_ALL)
        find(d, "access", HEALTH_OK, "user and kernel mode", NO_REASON);
    else
        find(d, "access", access == ACCESS_USER ? HEALTH_LIMITED : HEALTH_MISSING,
             access == ACCESS_USER ? "user mode only" : "perf_event_open is refused",
             diagnose_access(d->machine));

    int fd = kernel_perf_open(&attr, -1, cpus.count ? (int)cpus.items[0] : 0, -1, 0);
    if (fd >= 0) {
        kernel_perf_close(fd);
        find(d, "cpu-wide", HEALTH_OK, "-a, -C and -G work", NO_REASON);
    } else {
        find(d, "cpu-wide", HEALTH_MISSING, "-a, -C and -G are refused",
             diagnose_cpu_wide(d->machine));
    }
}

/* Cycles and instructions may have counters of their own, so they are the last resort. */
static struct counter *typical_counter(struct doctor *d, const struct pmu *pmu)
{
    const char *generic[] = {"branch-misses", "instructions"};
    string_vec names = {0};
    struct counter *counter = NULL;

    if (pmu->is_core)
        names = (string_vec){.items = generic, .count = ARRAY_SIZE(generic)};
    else if (pmu->type >= PERF_TYPE_MAX)
        names = pmu_names(d->machine, pmu, "events");
    for (size_t i = 0; i < names.count && !counter; i++)
        counter = counter_named(d, arena_printf(d->arena, "%s/%s/", pmu->name, names.items[i]));
    return counter;
}

static long usable_counters(struct doctor *d, const struct pmu *pmu)
{
    struct counter *counter = typical_counter(d, pmu);

    if (!counter)
        return pmu->is_core ? 0 : -1;

    size_t count = probe_capacity(counter);
    return count < MAX_PROBED ? (long)count : -1;
}

static void check_pmus(struct doctor *d)
{
    const pmu_vec *pmus = pmu_list(d->machine);
    struct reason reason = try_event(d, "cycles").reason;
    struct reason watchdog = diagnose_watchdog(d->machine);
    const char *cores = NULL;

    VEC_FOR (pmu, pmus) {
        struct pmu_finding finding = {*pmu, usable_counters(d, *pmu)};

        VEC_ADD(d->arena, &d->findings->pmus, finding);
        if ((*pmu)->is_core && finding.counters > 0)
            cores = arena_join(d->arena, cores, "; ",
                               arena_printf(d->arena, "%ld general counters on %s",
                                            finding.counters, (*pmu)->name));
    }
    if (reason.cause)
        find(d, "hardware", HEALTH_MISSING, "no hardware counters", reason);
    else
        find(d, "hardware", HEALTH_OK, cores ? cores : "cycles can be counted", NO_REASON);
    find(d, "nmi-watchdog", watchdog.cause && !reason.cause ? HEALTH_LIMITED : HEALTH_OK,
         watchdog.cause ? "on" : "off", reason.cause ? NO_REASON : watchdog);
}

static bool reads_in_user_space(const struct counter *counter)
{
    struct perf_event_attr attr = counter_attr(counter, false);
    struct ring ring;

    user_read_request(&attr);

    int fd = kernel_perf_open(&attr, 0, -1, -1, 0);
    if (fd < 0)
        return false;

    bool does = ring_map(&ring, fd, 0) == 0 && ring.page->cap_user_rdpmc && ring.page->index;
    ring_close(&ring);
    kernel_perf_close(fd);
    return does;
}

static void check_user_reads(struct doctor *d)
{
    const struct counter *cycles = counter_named(d, "cycles:u");
    const char *remedy = "as root, run 'echo 1 > /sys/bus/event_source/devices/cpu/rdpmc'";

    if (file_text(d->arena, "/proc/sys/kernel/perf_user_access"))
        remedy = "as root, run 'sysctl kernel.perf_user_access=1'";
    if (!cycles)
        find(d, "user-reads", HEALTH_INFO, "no hardware counter to read", NO_REASON);
    else if (counter_is_hybrid(cycles))
        find(d, "user-reads", HEALTH_INFO, "each read takes a system call for each kind of core",
             NO_REASON);
    else if (reads_in_user_space(cycles))
        find(d, "user-reads", HEALTH_OK, "a program can read its counters without a system call",
             NO_REASON);
    else
        find(d, "user-reads", HEALTH_LIMITED, "each read takes a system call",
             reason_of(NULL, remedy));
}

static void check_kernel_events(struct doctor *d)
{
    static long watched;
    struct reason reason = try_event(d, "page-faults").reason;
    const string_vec *subsystems;

    find(d, "software", reason.cause ? HEALTH_MISSING : HEALTH_OK,
         reason.cause ? "no software events" : "page faults, clocks and the like", reason);
    reason = try_event(d, arena_printf(d->arena, "mem:%p/4:w", (void *)&watched)).reason;
    find(d, "breakpoints", reason.cause ? HEALTH_MISSING : HEALTH_OK,
         reason.cause ? "mem: events are refused" : "mem: events work", reason);

    int rc = tracefs_names(d->machine, NULL, &subsystems);
    if (rc == 0)
        find(d, "tracefs", HEALTH_OK,
             arena_printf(d->arena, "%zu subsystems of tracepoints", subsystems->count), NO_REASON);
    else
        find(d, "tracefs", HEALTH_MISSING, "no tracepoints", tracefs_advice(d->machine, rc));
}

static void check_libpfm(struct doctor *d)
{
    const char *core = native_core(d->machine);

    if (core)
        find(d, "libpfm4", HEALTH_OK, arena_printf(d->arena, "knows this CPU as %s", core),
             NO_REASON);
    else
        find(d, "libpfm4", pfm_load() ? HEALTH_LIMITED : HEALTH_MISSING,
             pfm_load() ? "does not know this CPU" : "not installed", native_advice());
}

static void check_tables(struct doctor *d)
{
    const pmu_vec *cores = pmu_cores(d->machine);
    const char *known = NULL;

    for (size_t i = 0; i < cores->count || i == 0; i++) {
        const struct db_cpu *cpu = cpu_of_core(d->machine, cores->count ? cores->items[i] : NULL);

        if (!cpu) {
            find(d, "presets", HEALTH_LIMITED, "only the architectural events",
                 diagnose_unknown_cpu(d->machine));
            return;
        }
        known = arena_join(d->arena, known, " and ", db_string(cpu->description));
    }
    find(d, "presets", HEALTH_OK, arena_printf(d->arena, "there are formulas for the %s", known),
         NO_REASON);
}

static bool starts(const char *program)
{
    char *const arguments[] = {(char *)program, "--command-line-only=yes", "--version", NULL};
    posix_spawn_file_actions_t actions;
    int status = -1;
    pid_t pid;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (posix_spawn(&pid, program, &actions, NULL, arguments, environ) == 0)
        waitpid(pid, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

static void check_simulator(struct doctor *d)
{
    const char *path = simulator_find(d->arena);

    if (!path)
        find(d, "simulator", HEALTH_MISSING, "not installed", simulator_advice());
    else if (starts(path))
        find(d, "simulator", HEALTH_OK, "--simulate counts instructions, branches, caches and more",
             NO_REASON);
    else
        find(d, "simulator", HEALTH_MISSING, "does not start",
             reason_of(NULL, "run 'hwcount --simulate -- true' to see why"));
}

void doctor_run(struct machine *machine, bool runs_self_test, struct doctor_findings *findings)
{
    struct doctor d = {machine, machine->arena, findings};

    *findings = (struct doctor_findings){0};
    check_machine(&d);
    if (runs_self_test)
        identify_cpu(&d);
    check_access(&d);
    check_pmus(&d);
    check_user_reads(&d);
    check_kernel_events(&d);
    check_tables(&d);
    check_libpfm(&d);
    check_simulator(&d);
    if (runs_self_test)
        findings->self_test = self_test_run(machine);
}
