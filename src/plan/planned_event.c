#include "plan/planned_event.h"

#include <string.h>

#include "event/cpus.h"
#include "plan/diagnose.h"
#include "plan/probe.h"
#include "sys/sim_protocol.h"

static bool is_generic(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

static bool is_on_cores(const struct event_def *def)
{
    return def->pmu ? def->pmu->is_core
                    : is_generic(def->encoding.type) || def->encoding.type == PERF_TYPE_RAW;
}

static struct counter counter_of(struct machine *machine, const struct event_def *def)
{
    struct counter counter = {
        .name = def->name,
        .builtin = def->builtin,
        .encoding = def->encoding,
        .excludes = exclusions_of(def->modifiers),
        .source = is_on_cores(def) || def->encoding.type >= PERF_TYPE_MAX ? SOURCE_HARDWARE
                                                                          : SOURCE_SOFTWARE,
        .is_pinned = def->modifiers.pinned,
    };

    if (counter.source == SOURCE_HARDWARE && !is_on_cores(def))
        counter.pmu = def->pmu;
    if (def->is_any_mode)
        counter.excludes.user = false;
    if (machine_access(machine) != ACCESS_ALL && !counter.excludes.kernel &&
        !counter.excludes.user && !counter_is_cpu_wide(&counter)) {
        counter.excludes.kernel = counter.excludes.hypervisor = true;
        counter.is_narrowed = !def->is_any_mode;
    }
    if (!def->is_any_mode)
        counter.scope =
            (counter.excludes.user ? 0 : SCOPE_USER) | (counter.excludes.kernel ? 0 : SCOPE_KERNEL);
    return counter;
}

/* What is known to fail, or to read a false 0, without asking the kernel. */
static struct reason foresee(struct machine *machine, const struct event_def *def,
                             const struct counter *counter)
{
    enum perf_access access = machine_access(machine);

    if (counter->excludes.user && counter->excludes.kernel)
        return reason_of("Linux counts nothing in hypervisor mode alone", "add u or k");
    if (access == ACCESS_NONE)
        return diagnose_access(machine);
    if (access == ACCESS_USER && counter_is_cpu_wide(counter))
        return diagnose_cpu_wide(machine);
    if (access == ACCESS_USER &&
        (!counter->excludes.kernel || (def->is_kernel_only && counter->is_narrowed)))
        return diagnose_access(machine);
    if (def->is_kernel_only && counter->excludes.kernel)
        return reason_of("it happens in the kernel, so user mode would read a false 0",
                         "leave out :u");
    return NO_REASON;
}

static void add_part(struct machine *machine, struct planned_event *operand, struct counter counter)
{
    struct counter *part = ARENA_NEW(machine->arena, struct counter);

    if (part && VEC_ADD(machine->arena, &operand->parts, part))
        *part = counter;
}

/* Arm kernels before 6.6 ignore the PMU in a generic event's config, but go by its CPU. */
static int aim_at_core(struct counter *counter, const struct pmu *core)
{
    counter->pmu = core;
    if (!is_generic(counter->encoding.type)) {
        counter->encoding.type = core->type;
        return probe_counter(counter);
    }

    struct counter typed = *counter;
    typed.encoding.config |= (uint64_t)core->type << PERF_PMU_TYPE_SHIFT;
    int rc = probe_counter(&typed);
    if (rc == -ENOENT) {
        counter->is_spread = true;
        return probe_counter(counter);
    }
    *counter = typed;
    return rc;
}

static struct reason add_hybrid_parts(struct machine *machine, struct planned_event *operand,
                                      const struct counter *counter)
{
    const struct pmu *only = operand->def.pmu;
    const struct pmu *lacking = NULL;
    const pmu_vec *cores = pmu_cores(machine);
    int failure = 0;

    /* libpfm4's encodings are for one kind of core. */
    if (!only && counter->encoding.type == PERF_TYPE_RAW &&
        strcmp(operand->def.family, "native") == 0)
        only = pmu_by_type(machine, PERF_TYPE_RAW);
    VEC_FOR (core, cores) {
        struct counter part = *counter;

        if (only && only != *core)
            continue;
        int rc = aim_at_core(&part, *core);
        if (rc == 0) {
            add_part(machine, operand, part);
        } else {
            failure = rc;
            lacking = *core;
        }
    }
    if (lacking && operand->parts.count)
        return reason_of(arena_printf(machine->arena,
                                      "the %s cores cannot count it, so there is no total",
                                      lacking->name),
                         arena_printf(machine->arena, "ask for %s/%s/",
                                      operand->parts.items[0]->pmu->name, counter->name));
    return lacking ? diagnose_open(machine, counter, failure, false) : NO_REASON;
}

static struct reason add_parts(struct machine *machine, const struct plan_options *options,
                               struct planned_event *operand)
{
    const struct event_def *def = &operand->def;

    if (def->reason.cause)
        return def->reason;
    if (is_on_cores(def) && (!def->has_encoding || !probe_has_pmu(machine)))
        return diagnose_no_pmu(machine);

    struct counter counter = counter_of(machine, def);
    struct reason reason =
        reason_parse(machine->arena, cpu_encode(machine, def, &counter.encoding));
    if (!reason.cause)
        reason = foresee(machine, def, &counter);
    if (reason.cause)
        return reason;

    if (counter.is_narrowed)
        operand->note = reason_text(machine->arena, diagnose_access(machine));
    if (counter_is_cpu_wide(&counter))
        operand->note = "its PMU is shared, and counts the work of the whole machine";
    if (is_on_cores(def) && pmu_cores(machine)->count > 1)
        return add_hybrid_parts(machine, operand, &counter);

    /* Opening a software event twice patches kernel code twice, which a launch would feel. */
    int rc = counter.source == SOURCE_HARDWARE || options->probes_all ? probe_counter(&counter) : 0;
    if (rc < 0)
        return diagnose_open(machine, &counter, rc, counter_is_cpu_wide(&counter));
    add_part(machine, operand, counter);
    return NO_REASON;
}

void planned_event_for_kernel(struct machine *machine, const struct plan_options *options,
                              bool may_use_rusage, struct planned_event *operand)
{
    const struct db_event *builtin = operand->def.builtin;

    operand->reason = add_parts(machine, options, operand);
    if (!operand->reason.cause)
        return;
    operand->parts.count = 0;
    if (!options->has_rusage || !builtin || !builtin->usage ||
        !(machine_access(machine) == ACCESS_NONE ? may_use_rusage : builtin->is_kernel_only))
        return;

    operand->note = reason_text(machine->arena, operand->reason);
    operand->reason = NO_REASON;
    add_part(machine, operand,
             (struct counter){.name = operand->def.name,
                              .builtin = builtin,
                              .encoding = operand->def.encoding,
                              .source = SOURCE_RUSAGE});
}

void planned_event_for_simulator(struct machine *machine, struct planned_event *operand)
{
    const struct db_event *quantity = operand->def.builtin;

    add_part(machine, operand,
             (struct counter){.name = operand->def.name,
                              .builtin = quantity,
                              .encoding.config = quantity->config,
                              .source = quantity->config < SIM_FIRST_MODELLED ? SOURCE_SIMULATED
                                                                              : SOURCE_MODELLED,
                              .scope = SCOPE_USER});
}
