#include "plan/diagnose.h"

#include <linux/hw_breakpoint.h>
#include <string.h>

#include "plan/probe.h"

struct reason diagnose_no_pmu(struct machine *machine)
{
    const char *hypervisor = machine_hypervisor(machine);

    if (hypervisor)
        return reason_of(
            arena_printf(machine->arena,
                         "this virtual machine (%s) has no PMU, so no hardware counters",
                         hypervisor),
            "turn on the hypervisor's virtual PMU, or use an instance type that has one");
    return reason_of("the kernel found no PMU, so no hardware counters",
                     "'dmesg | grep -i -e pmu -e \"performance events\"' says why, and a newer "
                     "kernel may know this CPU");
}

static struct reason paranoid_advice(struct machine *machine, const char *what, int needed)
{
    return reason_of(
        arena_printf(machine->arena,
                     "kernel.perf_event_paranoid is %ld, which keeps this user from counting %s",
                     machine_paranoid(machine), what),
        arena_printf(machine->arena,
                     "as root, run 'sysctl kernel.perf_event_paranoid=%d', or grant CAP_PERFMON",
                     needed));
}

static struct reason policy_advice(struct machine *machine)
{
    if (machine_has_seccomp_filter(machine))
        return reason_of("a seccomp filter blocks perf_event_open",
                         "allow that call, which in Docker takes --cap-add PERFMON");
    return reason_of("a security policy (SELinux, AppArmor or lockdown) refuses it",
                     "the audit log names the rule");
}

struct reason diagnose_access(struct machine *machine)
{
    if (machine_access(machine) == ACCESS_USER)
        return machine_paranoid(machine) > 1 ? paranoid_advice(machine, "kernel mode", 1)
                                             : policy_advice(machine);
    /* The paranoid level answers EACCES, and filters EPERM or ENOSYS. */
    if (machine->access_errno == EACCES && machine_paranoid(machine) > 2)
        return paranoid_advice(machine, "anything", 2);
    if (machine->access_errno == ENOSYS && !machine_has_seccomp_filter(machine))
        return reason_of("this kernel has no perf_event_open",
                         "use one built with CONFIG_PERF_EVENTS");
    return policy_advice(machine);
}

struct reason diagnose_cpu_wide(struct machine *machine)
{
    /*
     * Debian's level 3 heeds CAP_SYS_ADMIN only, so there the level is the cause whatever we hold.
     */
    if (machine_paranoid(machine) > (machine_has_perfmon(machine) ? 2 : 0))
        return paranoid_advice(machine, "whole CPUs", 0);
    return policy_advice(machine);
}

static struct reason diagnose_breakpoint(const struct counter *counter, int failure)
{
    if (failure == -ENOSPC)
        return reason_of("all of the CPU's breakpoint slots (usually four) are taken",
                         "watch fewer addresses in a run, and detach any debugger");
    if (failure != -EINVAL)
        return NO_REASON;
    if (counter->encoding.bp_type == HW_BREAKPOINT_R)
        return reason_of("this CPU cannot watch reads alone", "use rw");
    return reason_of(
        "this CPU cannot watch that range",
        "the address must be a multiple of the length, and lie in the program's own memory");
}

static struct reason diagnose_errno(struct machine *machine, const struct counter *counter,
                                    int failure, bool on_cpu)
{
    switch (-failure) {
    case EACCES:
    case EPERM:
        if (on_cpu)
            return diagnose_cpu_wide(machine);
        if (machine_has_perfmon(machine))
            return policy_advice(machine);
        return reason_of("the kernel keeps it for privileged users",
                         "run as root, or grant CAP_PERFMON");
    case EMFILE:
    case ENFILE:
        return reason_of("hwcount is out of file descriptors", "raise the limit with 'ulimit -n'");
    case EBUSY:
        return reason_of("another program has exclusive use of the PMU", "stop that program");
    case ENOMEM:
        return reason_of("the kernel is out of memory for counters", "count fewer events");
    case EINVAL:
    case EOPNOTSUPP:
        /* Such PMUs as msr and the uncore refuse every choice of mode. */
        if (counter->pmu && !counter->pmu->is_core && counter->is_narrowed)
            return diagnose_access(machine);
        if (counter->pmu && !counter->pmu->is_core &&
            memcmp(&counter->excludes, &(struct exclusions){0}, sizeof(counter->excludes)) != 0)
            return reason_of("its PMU cannot tell modes apart", "leave the modifiers out");
        if (counter->excludes.host && failure == -EOPNOTSUPP)
            return reason_of("its PMU cannot count in guests", "leave out :G");
        if (counter->excludes.idle)
            return reason_of("its PMU cannot leave out idle time", "leave out :I");
        /* fall through */
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return reason_of(
            arena_printf(machine->arena, "%s has no such event",
                         counter->source == SOURCE_HARDWARE ? "this machine's PMU" : "this kernel"),
            "'hwcount list --available' shows those it has");
    default:
        return reason_of(
            arena_printf(machine->arena, "the kernel refuses it (%s)", strerror(-failure)),
            "'hwcount doctor' checks the machine");
    }
}

struct reason diagnose_open(struct machine *machine, const struct counter *counter, int failure,
                            bool on_cpu)
{
    struct reason reason = {0};

    if (machine_access(machine) == ACCESS_NONE)
        return diagnose_access(machine);
    if (counter->encoding.type == PERF_TYPE_BREAKPOINT)
        reason = diagnose_breakpoint(counter, failure);
    if (!reason.cause)
        reason = diagnose_errno(machine, counter, failure, on_cpu);
    if (counter->builtin && counter->builtin->caveat)
        reason = reason_append(machine->arena, reason, db_string(counter->builtin->caveat));
    return reason;
}

struct reason diagnose_filter(struct machine *machine, const struct counter *counter)
{
    struct arena *arena = machine->arena;
    const char *name = strchrnul(counter->name, ':');

    return reason_of(
        arena_printf(arena, "the kernel does not take the filter '%s'", counter->filter),
        arena_printf(arena, "%s/%.*s/%s/format lists the fields that it may test",
                     machine->tracefs ? machine->tracefs : "events", (int)(name - counter->name),
                     counter->name, name + (*name == ':')));
}

struct reason diagnose_unknown_cpu(struct machine *machine)
{
    const struct cpu_id *id = machine_cpu_id(machine);

    return reason_of(arena_printf(machine->arena,
                                  "hwcount does not know this CPU (%s family %u model 0x%x), and "
                                  "has only the architectural events for it",
                                  *id->vendor ? id->vendor : "no vendor,", id->family, id->model),
                     "--event-files gives its own events by name, for use in a --metric");
}

struct reason diagnose_missing_core(struct machine *machine, const struct pmu *lacking,
                                    const struct pmu *having, const char *name)
{
    struct arena *arena = machine->arena;
    const char *cpus = pmu_text(machine, having, ".", "cpus", "");
    const char *remedy =
        arena_printf(arena, "keep the program on %s with 'taskset -c %s hwcount ...'", having->name,
                     cpus ? cpus : "CPUS");

    if (name)
        remedy = arena_printf(arena, "ask for %s/%s/, or %s", having->name, name, remedy);
    return reason_of(
        arena_printf(arena, "the %s cores cannot count it, so there is no total", lacking->name),
        remedy);
}

struct reason diagnose_watchdog(struct machine *machine)
{
    if (!machine_has_nmi_watchdog(machine))
        return NO_REASON;
    return reason_of("the NMI watchdog holds one counter",
                     "as root, 'sysctl kernel.nmi_watchdog=0' frees it");
}

struct reason diagnose_add_watchdog(struct machine *machine, struct reason reason)
{
    const char *watchdog = reason_text(machine->arena, diagnose_watchdog(machine));

    if (!watchdog)
        return reason;
    return reason_append(machine->arena, reason,
                         arena_printf(machine->arena, "Also, %s", watchdog));
}

struct reason diagnose_group(struct machine *machine, const struct counter *member, size_t fitting)
{
    struct reason reason = reason_of(
        arena_printf(
            machine->arena,
            "its group cannot be counted as one: '%s' does not fit beside the %zu before it",
            member->name, fitting),
        "split the group, or drop the braces");

    return member->source == SOURCE_HARDWARE ? diagnose_add_watchdog(machine, reason) : reason;
}
