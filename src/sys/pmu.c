#include "sys/pmu.h"

#include <fnmatch.h>
#include <string.h>

#include "sys/files.h"
#include "sys/kernel.h"

#define DEVICES "/sys/bus/event_source/devices"

static const char *path_of(struct arena *arena, const char *pmu, const char *file)
{
    return arena_printf(arena, DEVICES "/%s/%s", pmu, file);
}

static const struct pmu *load(struct machine *machine, const char *name)
{
    struct arena *arena = machine->arena;

    VEC_FOR (core, &machine->cores)
        if (strcmp((*core)->name, name) == 0)
            return *core;

    long type = file_number(arena, path_of(arena, name, "type"), -1);
    struct pmu *pmu = type < 0 ? NULL : ARENA_NEW(arena, struct pmu);
    if (!pmu)
        return NULL;

    const char *cpumask = file_text(arena, path_of(arena, name, "cpumask"));
    const char *cpus = cpumask ? cpumask : file_text(arena, path_of(arena, name, "cpus"));
    pmu->name = name;
    pmu->type = (uint32_t)type;
    pmu->is_cpu_wide = cpumask;
    pmu->is_core = type == PERF_TYPE_RAW || strcmp(name, "cpum_cf") == 0 || (cpus && !cpumask);
    pmu->is_offline = pmu->is_core && cpus && !*cpus;
    if (cpus && text_to_ranges(arena, cpus, HIGHEST_CPU, &pmu->cpus) < 0)
        pmu->cpus.count = 0;
    return pmu;
}

const pmu_vec *pmu_cores(struct machine *machine)
{
    struct arena *arena = machine->arena;
    string_vec names = {0};

    if (machine->cores_listed)
        return &machine->cores;
    machine->cores_listed = true;

    /* Every launch with a hardware event comes here, and a server has a hundred PMUs. */
    const struct pmu *pmu = load(machine, "cpu");
    if (pmu)
        VEC_ADD(arena, &machine->cores, pmu);
    else
        file_names(arena, DEVICES, &names);
    VEC_FOR (name, &names) {
        if (name_in_list(*name, "software,tracepoint,breakpoint,kprobe,uprobe,msr"))
            continue;
        pmu = load(machine, *name);
        if (pmu && pmu->is_core && !pmu->is_offline)
            VEC_ADD(arena, &machine->cores, pmu);
    }
    return &machine->cores;
}

bool pmu_is_hybrid(struct machine *machine)
{
    const pmu_vec *cores = pmu_cores(machine);

    /* An event that names no PMU goes to cpu_core, even if all of its CPUs are offline. */
    return cores->count > 1 || (cores->count && strcmp(cores->items[0]->name, "cpu_atom") == 0);
}

const char *pmu_hybrid_name(struct machine *machine, const struct pmu *core)
{
    if (!core || (strcmp(core->name, "cpu") == 0 && pmu_text(machine, core, "events", "slots", "")))
        return "cpu_core";
    return core->name;
}

const pmu_vec *pmu_list(struct machine *machine)
{
    string_vec names = {0};

    if (machine->pmus_listed)
        return &machine->pmus;
    machine->pmus_listed = true;
    pmu_cores(machine);
    file_names(machine->arena, DEVICES, &names);
    VEC_FOR (name, &names) {
        const struct pmu *pmu = load(machine, *name);

        if (pmu)
            VEC_ADD(machine->arena, &machine->pmus, pmu);
    }
    return &machine->pmus;
}

const struct pmu *pmu_by_name(struct machine *machine, const char *name)
{
    const pmu_vec *pmus = pmu_list(machine);

    VEC_FOR (pmu, pmus)
        if (name_equal((*pmu)->name, name))
            return *pmu;
    return NULL;
}

static bool is_unit_of(struct arena *arena, const char *unit, const char *name)
{
    if (strpbrk(name, "*?["))
        return fnmatch(name_folded(arena, name), name_folded(arena, unit), 0) == 0;
    if (!name_starts_with(unit, name))
        return false;

    const char *number = unit + strlen(name);
    return !*number || text_made_of(number + (*number == '_'), TEXT_DIGITS);
}

pmu_vec pmu_matching(struct machine *machine, const char *name)
{
    struct arena *arena = machine->arena;
    const struct pmu *exact = pmu_by_name(machine, name);
    pmu_vec found = {0};

    if (exact) {
        VEC_ADD(arena, &found, exact);
        return found;
    }
    if (name_equal(name, "cpu"))
        return *pmu_cores(machine);
    VEC_FOR (pmu, pmu_list(machine)) {
        const char *unit = (*pmu)->name;

        if (!(*pmu)->is_offline &&
            (is_unit_of(arena, unit, name) || (name_starts_with(unit, "uncore_") &&
                                               is_unit_of(arena, unit + strlen("uncore_"), name))))
            VEC_ADD(arena, &found, *pmu);
    }
    return found;
}

const struct pmu *pmu_by_type(struct machine *machine, uint32_t type)
{
    const pmu_vec *pmus = pmu_list(machine);

    VEC_FOR (pmu, pmus)
        if ((*pmu)->type == type)
            return *pmu;
    return NULL;
}

string_vec pmu_names(struct machine *machine, const struct pmu *pmu, const char *folder)
{
    string_vec all = {0};
    string_vec names = {0};

    file_names(machine->arena, path_of(machine->arena, pmu->name, folder), &all);
    VEC_FOR (name, &all) {
        const char *dot = strrchr(*name, '.');

        if (!dot || !name_in_list(dot + 1, "scale,unit,per-pkg,snapshot"))
            VEC_ADD(machine->arena, &names, *name);
    }
    return names;
}

const char *pmu_text(struct machine *machine, const struct pmu *pmu, const char *folder,
                     const char *name, const char *suffix)
{
    return file_text(machine->arena, arena_printf(machine->arena, DEVICES "/%s/%s/%s%s", pmu->name,
                                                  folder, name, suffix));
}
