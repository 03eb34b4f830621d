/* Facts about this machine. Each is read on first need, because launch cost matters. */
#pragma once

#include "base/map.h"
#include "base/text.h"

enum { HIGHEST_CPU = 65535 };

struct pmu {
    const char *name;
    uint32_t type;
    bool is_core;     /* It belongs to CPU cores, and counts the generic and raw events. */
    bool is_cpu_wide; /* It cannot follow a program, and counts all that happens. */
    bool is_offline;  /* It is for a kind of core of which no CPU is online. */
    range_vec cpus;   /* Where it is opened if it is CPU-wide, or else the cores of its kind. */
};
typedef VEC(const struct pmu *) pmu_vec;

/* What perf_event_open lets this process count. */
enum perf_access { ACCESS_UNKNOWN, ACCESS_NONE, ACCESS_USER, ACCESS_ALL };

/* On Arm these are the implementer, the architecture, the part, and 0xVR for revision rVpR. */
struct cpu_id {
    const char *vendor;
    unsigned family, model, stepping;
};

struct machine {
    struct arena *arena;
    const char *event_files; /* The folder of vendors' event files that the user named, or NULL. */
    bool counts_all_cpus;    /* The run covers every CPU, which some vendors' formulas ask about. */

    /* Caches for the functions below, and for those of pmu.h and tracefs.h. */
    enum perf_access access;
    int access_errno; /* Why access is less than ACCESS_ALL. */
    const char *cpuinfo;
    const char *status;
    const char *paranoid;
    const char *hypervisor; /* It is "" on bare metal. */
    bool pmus_listed, cores_listed;
    pmu_vec pmus, cores;
    const char *tracefs;
    int tracefs_errno;
    struct map tracefs_folders;
    struct vendor_store *vendor_store;
    struct map vendor_operands; /* What each event in the vendors' formulas resolved to. */
    struct cpu_id cpu_id;
    uint64_t cpus_checked, cpus_found; /* Sets of the kinds of CPU that event/cpus.c looks for. */
};

enum perf_access machine_access(struct machine *machine);

/* The CPUs that are online; none if sysfs is not mounted. */
range_vec machine_cpus(struct machine *machine);

/* Counts the cores, dies or packages: the distinct texts of that file of each CPU's topology. */
unsigned machine_count_parts(struct machine *machine, const char *topology_file);

/* Returns the rate of x86's time stamp counter in Hz, or 0 if it is not known. */
uint64_t machine_tsc_hz(struct machine *machine);

const char *machine_cpu_name(struct machine *machine);

/* Identifies the first CPU. What /proc/cpuinfo does not say is "" or 0. */
const struct cpu_id *machine_cpu_id(struct machine *machine);

/* Does each core run more than one thread? */
bool machine_has_smt(struct machine *machine);

/* A field of /proc/cpuinfo for the first CPU, or "". */
const char *machine_cpu_field(struct machine *machine, const char *key);

/* The hypervisor's name as far as it is known, or NULL on bare metal. */
const char *machine_hypervisor(struct machine *machine);

/* The kind of container, or NULL if there is no sign of one. */
const char *machine_container(struct machine *machine);

enum { PARANOID_UNKNOWN = -100 };
long machine_paranoid(struct machine *machine);

/* CAP_PERFMON or CAP_SYS_ADMIN, held where the kernel heeds it: not inside a user namespace. */
bool machine_has_perfmon(struct machine *machine);

bool machine_has_seccomp_filter(struct machine *machine);
bool machine_has_nmi_watchdog(struct machine *machine);
