/* Describes the machine, from /proc/cpuinfo and sysfs. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/map.h"
#include "papi/library.h"
#include "sys/files.h"
#include "sys/machine.h"

#define CPU_FOLDER "/sys/devices/system/cpu/"

static PAPI_hw_info_t info;

static int cpu_number(struct machine *machine, const char *key)
{
    return (int)strtol(machine_cpu_field(machine, key), NULL, 0);
}

static int count_ranges(struct arena *arena, const char *path)
{
    const char *text = file_text(arena, path);
    range_vec members = {0};

    if (text)
        text_to_ranges(arena, text, HIGHEST_CPU, &members);
    return (int)MAX(members.count, 1);
}

static void describe_topology(struct machine *machine)
{
    struct arena *arena = machine->arena;
    range_vec cpus = machine_cpus(machine);
    struct map sockets = {0};
    string_vec cores = {0};

    info.totalcpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    info.nnodes = count_ranges(arena, "/sys/devices/system/node/online");
    info.ncpu = info.totalcpus / info.nnodes;
    VEC_FOR (cpu, &cpus) {
        const char *folder = arena_printf(arena, CPU_FOLDER "cpu%u/topology/", *cpu);
        const char *siblings_path = arena_join(arena, folder, "", "thread_siblings_list");
        const char *siblings = file_text(arena, siblings_path);
        long socket = file_number(arena, arena_join(arena, folder, "", "physical_package_id"), 0);

        MAP_GET(arena, &sockets, socket, bool);
        strings_intern(arena, &cores, siblings ? siblings : folder);
        info.threads = MAX(info.threads, count_ranges(arena, siblings_path));
    }
    info.sockets = (int)sockets.entries.count;
    info.cores = info.sockets ? (int)cores.count / info.sockets : 0;
}

static void describe_model(struct machine *machine)
{
    const char *vendor = machine_cpu_field(machine, "vendor_id");
    int implementer = cpu_number(machine, "CPU implementer");

    if (implementer) {
        info.vendor = implementer;
        COPY_TEXT(info.vendor_string, "ARM");
        info.cpuid_family = cpu_number(machine, "CPU architecture");
        info.cpuid_model = cpu_number(machine, "CPU part");
        info.cpuid_stepping = cpu_number(machine, "CPU revision");
    } else {
        if (strcmp(vendor, "GenuineIntel") == 0)
            info.vendor = PAPI_VENDOR_INTEL;
        if (strcmp(vendor, "AuthenticAMD") == 0)
            info.vendor = PAPI_VENDOR_AMD;
        COPY_TEXT(info.vendor_string, vendor);
        info.cpuid_family = cpu_number(machine, "cpu family");
        info.cpuid_model = cpu_number(machine, "model");
        info.cpuid_stepping = cpu_number(machine, "stepping");
    }
    info.model = info.cpuid_model;
    info.revision = (float)info.cpuid_stepping;
    COPY_TEXT(info.model_string, machine_cpu_name(machine));
    COPY_TEXT(info.virtual_vendor_string, machine_hypervisor(machine));
    info.virtualized = *info.virtual_vendor_string != '\0';
}

static void describe_clock(struct machine *machine)
{
    long khz = 1000L * cpu_number(machine, "cpu MHz");

    info.cpu_max_mhz =
        (int)(file_number(machine->arena, CPU_FOLDER "cpu0/cpufreq/cpuinfo_max_freq", khz) / 1000);
    info.cpu_min_mhz =
        (int)(file_number(machine->arena, CPU_FOLDER "cpu0/cpufreq/cpuinfo_min_freq", khz) / 1000);
    info.clock_mhz = info.cpu_max_mhz;
    info.mhz = (float)info.cpu_max_mhz;
}

static const char *cache_text(struct arena *arena, int index, const char *name)
{
    const char *text =
        file_text(arena, arena_printf(arena, CPU_FOLDER "cpu0/cache/index%d/%s", index, name));

    return text ? text : "";
}

static int cache_number(struct arena *arena, int index, const char *name)
{
    return (int)strtol(cache_text(arena, index, name), NULL, 10);
}

static int cache_type(const char *name)
{
    if (strcmp(name, "Data") == 0)
        return PAPI_MH_TYPE_DATA;
    return strcmp(name, "Instruction") == 0 ? PAPI_MH_TYPE_INST : PAPI_MH_TYPE_UNIFIED;
}

static void describe_caches(struct arena *arena)
{
    PAPI_mh_info_t *hierarchy = &info.mem_hierarchy;
    int used[PAPI_MAX_MEM_HIERARCHY_LEVELS] = {0};
    int level;

    for (int index = 0; (level = cache_number(arena, index, "level")) > 0; index++) {
        if (level > PAPI_MAX_MEM_HIERARCHY_LEVELS || used[level - 1] == PAPI_MH_MAX_LEVELS)
            continue;

        PAPI_mh_cache_info_t *cache = &hierarchy->level[level - 1].cache[used[level - 1]++];
        cache->type = cache_type(cache_text(arena, index, "type"));
        cache->size = MIN(cache_number(arena, index, "size"), INT_MAX / 1024) * 1024;
        cache->line_size = cache_number(arena, index, "coherency_line_size");
        cache->num_lines = cache->line_size ? cache->size / cache->line_size : 0;
        cache->associativity = cache_number(arena, index, "ways_of_associativity");
        hierarchy->levels = MAX(hierarchy->levels, level);
    }
}

static void describe_hardware(void)
{
    struct arena arena = {0};
    struct machine machine = {.arena = &arena};

    describe_topology(&machine);
    describe_model(&machine);
    describe_clock(&machine);
    describe_caches(&arena);
    arena_free(&arena);
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, describe_hardware);
    return &info;
}
