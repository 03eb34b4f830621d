#include "plan/diagnose.h"

#include <linux/hw_breakpoint.h>
#include <string.h>

#include "plan/probe.h"

#define SECCOMP_ADVICE                                                                             \
    "a seccomp filter blocks perf_event_open; allow that call, which in Docker takes "             \
    "--cap-add PERFMON"

const char *diagnose_no_pmu(struct machine *machine)
{
    const char *hypervisor = machine_hypervisor(machine);

    if (hypervisor)
        return arena_printf(machine->arena,
                            "this virtual machine (%s) has no PMU, so no hardware counters; turn "
                            "on the hypervisor's virtual PMU, or use an instance type that has one",
                            hypervisor);
    return "the kernel found no PMU, so no hardware counters; 'dmesg | grep -i -e pmu -e "
           "\"performance events\"' says why, and a newer kernel may know this CPU";
}

static const char *paranoid_advice(struct machine *machine, const char *what, int needed)
{
    return arena_printf(
        machine->arena,
        "kernel.perf_event_paranoid is %ld, which keeps this user from counting %s; "
        "as root, run 'sysctl kernel.perf_event_paranoid=%d', or grant CAP_PERFMON",
        machine_paranoid(machine), what, needed);
}

static const char *policy_advice(struct machine *machine)
{
    if (machine_has_seccomp_filter(machine))
        return SECCOMP_ADVICE;
    return "a security policy (SELinux, AppArmor or lockdown) refuses it; the audit log names the "
           "rule";
}

const char *diagnose_access(struct machine *machine)
{
    if (machine_access(machine) == ACCESS_USER)
        return machine_paranoid(machine) > 1 ? paranoid_advice(machine, "kernel mode", 1)
                                             : policy_advice(machine);
    /* The paranoid level answers EACCES, and filters EPERM or ENOSYS. */
    if (machine->access_errno == EACCES && machine_paranoid(machine) > 2)
        return paranoid_advice(machine, "anything", 2);
    if (machine->access_errno == ENOSYS && !machine_has_seccomp_filter(machine))
        return "this kernel has no perf_event_open; use one built with CONFIG_PERF_EVENTS";
    return policy_advice(machine);
}

const char *diagnose_cpu_wide(struct machine *machine)
{
    /* Debian's level 3 heeds CAP_SYS_ADMIN only, so there the level is the cause whatever we hold.
     */
    if (machine_paranoid(machine) > (machine_has_perfmon(machine) ? 2 : 0))
        return paranoid_advice(machine, "whole CPUs", 0);
    return policy_advice(machine);
}

static const char *diagnose_breakpoint(const struct counter *counter, int failure)
{
    if (failure == -ENOSPC)
        return "all of the CPU's breakpoint slots (usually four) are taken; watch fewer addresses "
               "in a run, and detach any debugger";
    if (failure != -EINVAL)
        return NULL;
    if (counter->encoding.bp_type == HW_BREAKPOINT_R)
        return "this CPU cannot watch reads alone; use rw";
    return "this CPU cannot watch that range; the address must be a multiple of the length, and "
           "lie in the program's own memory";
}

static const char *diagnose_errno(struct machine *machine, const struct counter *counter,
                                  int failure, bool on_cpu)
{
    switch (-failure) {
    case EACCES:
    case EPERM:
        if (on_cpu)
            return diagnose_cpu_wide(machine);
        return machine_has_perfmon(machine) ? policy_advice(machine)
                                            : "the kernel keeps it for privileged users; run as "
                                              "root, or grant CAP_PERFMON";
    case EMFILE:
    case ENFILE:
        return "hwcount is out of file descriptors; raise the limit with 'ulimit -n'";
    case EBUSY:
        return "another program has exclusive use of the PMU; stop that program";
    case ENOMEM:
        return "the kernel is out of memory for counters; count fewer events";
    case EINVAL:
    case EOPNOTSUPP:
        /* Such PMUs as msr and the uncore refuse every choice of mode. */
        if (counter->pmu && !counter->pmu->is_core && counter->is_narrowed)
            return diagnose_access(machine);
        if (counter->pmu && !counter->pmu->is_core &&
            memcmp(&counter->excludes, &(struct exclusions){0}, sizeof(counter->excludes)) != 0)
            return "its PMU cannot tell modes apart; leave the modifiers out";
        /* fall through */
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return arena_printf(
            machine->arena, "%s has no such event; 'hwcount list --available' shows those it has",
            counter->source == SOURCE_HARDWARE ? "this machine's PMU" : "this kernel");
    default:
        return arena_printf(machine->arena,
                            "the kernel refuses it (%s); 'hwcount doctor' checks the machine",
                            strerror(-failure));
    }
}

const char *diagnose_open(struct machine *machine, const struct counter *counter, int failure,
                          bool on_cpu)
{
    const char *cause = NULL;

    if (machine_access(machine) == ACCESS_NONE)
        return diagnose_access(machine);
    if (counter->encoding.type == PERF_TYPE_BREAKPOINT)
        cause = diagnose_breakpoint(counter, failure);
    if (!cause)
        cause = diagnose_errno(machine, counter, failure, on_cpu);
    if (counter->builtin && counter->builtin->caveat)
        cause = arena_join(machine->arena, cause, ". ", db_string(counter->builtin->caveat));
    return cause;
}

const char *diagnose_watchdog(struct machine *machine)
{
    if (!machine_has_nmi_watchdog(machine))
        return NULL;
    return "the NMI watchdog holds one counter; as root, 'sysctl kernel.nmi_watchdog=0' frees it";
}

const char *diagnose_group(struct machine *machine, const struct counter *member, size_t fitting)
{
    const char *watchdog = member->source == SOURCE_HARDWARE ? diagnose_watchdog(machine) : NULL;
    const char *cause =
        arena_printf(machine->arena,
                     "its group cannot be counted as one: '%s' does not fit beside the %zu before "
                     "it; split the group, or drop the braces",
                     member->name, fitting);

    return watchdog ? arena_join(machine->arena, cause, ". Also, ", watchdog) : cause;
}
