#include "sys/machine.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>

#include "sys/files.h"
#include "sys/kernel.h"

/*
 * The kernel checks permission before it looks the event up, so an event that does not exist
 * tells EACCES from ENOENT. Opening a real one would patch kernel code on every CPU.
 */
static int refusal_of(bool user_only)
{
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = INT32_MAX,
                                   .disabled = 1,
                                   .exclude_kernel = user_only};
    int fd = kernel_perf_open(&attr, 0, -1, -1, 0);

    if (fd >= 0)
        kernel_perf_close(fd);
    return fd == -EACCES || fd == -EPERM || fd == -ENOSYS ? -fd : 0;
}

enum perf_access machine_access(struct machine *machine)
{
    if (machine->access == ACCESS_UNKNOWN) {
        machine->access_errno = refusal_of(false);
        if (!machine->access_errno)
            machine->access = ACCESS_ALL;
        else
            machine->access = refusal_of(true) ? ACCESS_NONE : ACCESS_USER;
    }
    return machine->access;
}

static const char *cached_field(struct machine *machine, const char **cache, const char *path,
                                const char *key)
{
    if (!*cache)
        *cache = file_text(machine->arena, path);

    const char *value = file_field(machine->arena, *cache, key);
    return value ? value : "";
}

const char *machine_cpu_field(struct machine *machine, const char *key)
{
    return cached_field(machine, &machine->cpuinfo, "/proc/cpuinfo", key);
}

static const char *status_field(struct machine *machine, const char *key)
{
    return cached_field(machine, &machine->status, "/proc/self/status", key);
}

const char *machine_cpu_name(struct machine *machine)
{
    static const char *const keys[] = {"model name", "cpu", "family"};

    for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
        const char *name = machine_cpu_field(machine, keys[i]);

        if (*name)
            return name;
    }

    const char *part = machine_cpu_field(machine, "CPU part");
    if (!*part)
        return "unknown";
    return arena_printf(machine->arena, "Arm implementer %s part %s",
                        machine_cpu_field(machine, "CPU implementer"), part);
}

static unsigned cpu_number(struct machine *machine, const char *key)
{
    return (unsigned)strtoul(machine_cpu_field(machine, key), NULL, 0);
}

const struct cpu_id *machine_cpu_id(struct machine *machine)
{
    struct cpu_id *id = &machine->cpu_id;

    if (id->vendor)
        return id;
    *id =
        (struct cpu_id){machine_cpu_field(machine, "vendor_id"), cpu_number(machine, "cpu family"),
                        cpu_number(machine, "model"), cpu_number(machine, "stepping")};
    if (!*id->vendor)
        *id = (struct cpu_id){
            machine_cpu_field(machine, "CPU implementer"), cpu_number(machine, "CPU architecture"),
            cpu_number(machine, "CPU part"),
            cpu_number(machine, "CPU variant") << 4 | cpu_number(machine, "CPU revision")};
    return id;
}

bool machine_has_smt(struct machine *machine)
{
    return file_number(machine->arena, "/sys/devices/system/cpu/smt/active", 0) == 1;
}

static const char *find_hypervisor(struct machine *machine)
{
    static const struct {
        const char *path, *sign, *name;
    } signs[] = {
        {"/sys/hypervisor/type", "xen", "Xen"},
        {"/sys/devices/system/clocksource/clocksource0/available_clocksource", "kvm-clock", "KVM"},
        {"/sys/devices/system/clocksource/clocksource0/available_clocksource", "hyperv", "Hyper-V"},
        {"/sys/class/dmi/id/sys_vendor", "VMware", "VMware"},
        {"/sys/class/dmi/id/sys_vendor", "innotek", "VirtualBox"},
        {"/sys/class/dmi/id/sys_vendor", "QEMU", "QEMU"},
        {"/sys/firmware/devicetree/base/compatible", "dummy-virt", "QEMU or KVM"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
        const char *text = file_text(machine->arena, signs[i].path);

        if (text && strstr(text, signs[i].sign))
            return signs[i].name;
    }
    return strstr(machine_cpu_field(machine, "flags"), "hypervisor") ? "unidentified" : "";
}

const char *machine_hypervisor(struct machine *machine)
{
    if (!machine->hypervisor)
        machine->hypervisor = find_hypervisor(machine);
    return *machine->hypervisor ? machine->hypervisor : NULL;
}

const char *machine_container(struct machine *machine)
{
    const char *named = file_text(machine->arena, "/run/systemd/container");

    if (named)
        return named;
    if (getenv("KUBERNETES_SERVICE_HOST"))
        return "Kubernetes";
    if (file_text(machine->arena, "/.dockerenv"))
        return "Docker";
    return file_text(machine->arena, "/run/.containerenv") ? "Podman" : getenv("container");
}

long machine_paranoid(struct machine *machine)
{
    if (!machine->paranoid)
        machine->paranoid = file_text(machine->arena, "/proc/sys/kernel/perf_event_paranoid");
    return machine->paranoid ? strtol(machine->paranoid, NULL, 10) : PARANOID_UNKNOWN;
}

bool machine_has_perfmon(struct machine *machine)
{
    unsigned long long held = strtoull(status_field(machine, "CapEff"), NULL, 16);
    const char *map = file_text(machine->arena, "/proc/self/uid_map");

    if (map && !strstr(map, "4294967295"))
        return false;
    return held & (1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN);
}

bool machine_has_seccomp_filter(struct machine *machine)
{
    return strcmp(status_field(machine, "Seccomp"), "2") == 0;
}

bool machine_has_nmi_watchdog(struct machine *machine)
{
    return file_number(machine->arena, "/proc/sys/kernel/nmi_watchdog", 0) == 1;
}

range_vec machine_cpus(struct machine *machine)
{
    const char *online = file_text(machine->arena, "/sys/devices/system/cpu/online");
    range_vec cpus = {0};

    if (online && text_to_ranges(machine->arena, online, HIGHEST_CPU, &cpus) < 0)
        cpus.count = 0;
    return cpus;
}

unsigned machine_count_parts(struct machine *machine, const char *topology_file)
{
    struct arena *arena = machine->arena;
    range_vec cpus = machine_cpus(machine);
    string_vec lists = {0};

    VEC_FOR (cpu, &cpus) {
        const char *list =
            file_text(arena, arena_printf(arena, "/sys/devices/system/cpu/cpu%u/topology/%s", *cpu,
                                          topology_file));

        if (!list)
            return 0;
        strings_intern(arena, &lists, list);
    }
    return (unsigned)lists.count;
}

/* Intel names the nominal rate, as in "@ 2.10GHz". Linux derives its BogoMIPS from the rate. */
uint64_t machine_tsc_hz(struct machine *machine)
{
    const char *at = strstr(machine_cpu_field(machine, "model name"), "@ ");
    double value;

    if (at && strstr(at, "GHz") &&
        text_to_double(arena_copy(machine->arena, at + 2, strcspn(at + 2, "G")), &value) == 0 &&
        value > 0 && value < 1e3)
        return (uint64_t)(value * 1e9 + 0.5);
    if (text_to_double(machine_cpu_field(machine, "bogomips"), &value) == 0 && value > 0 &&
        value < 1e6)
        return (uint64_t)(value * 1e6 / 2 + 0.5);
    return 0;
}
