#include "plan/planned_event.h"
#include "sys/simulator.h"

#include <string.h>

#include "event/cpus.h"
#include "plan/diagnose.h"
#include "plan/probe.h"
#include "sys/sim_protocol.h"

static struct counter counter_of(struct machine *machine, const struct event_def *def)
{
    struct counter counter = {
        .name = def->name,
        .builtin = def->builtin,
        .encoding = def->encoding,
        .excludes = exclusions_of(def->modifiers),
        .source = event_is_on_cores(def) || def->encoding.type >= PERF_TYPE_MAX ? SOURCE_HARDWARE
                                                                                : SOURCE_SOFTWARE,
        .is_pinned = def->modifiers.pinned,
        .is_exclusive = def->modifiers.exclusive,
        .is_weak = def->modifiers.weak,
        .filter = def->filter,
    };

    if (counter.source == SOURCE_HARDWARE && !event_is_on_cores(def))
        counter.pmu = event_first_pmu(def);
    /* A system call's tracepoint fires with the user's registers, and :k would read 0. */
    if (def->is_any_mode && !unit_is_time(def->unit))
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
    if (counter->excludes.host && counter->source == SOURCE_SOFTWARE)
        return reason_of("the kernel would ignore :G for this event, and count the host",
                         "leave out :G, or count it inside the guest");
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

static void add_part(struct machine *machine, struct planned_event *event, struct counter counter)
{
    struct counter *part = ARENA_NEW(machine->arena, struct counter);

    if (part && VEC_ADD(machine->arena, &event->parts, part))
        *part = counter;
}

static int probe_on_core(struct machine *machine, struct counter *counter, const struct pmu *core)
{
    counter->needs_slots =
        core && counter_has_topdown_code(counter) && pmu_text(machine, core, "events", "slots", "");
    return probe_and_adapt(counter);
}

/* Arm kernels before 6.6 ignore the PMU in a generic event's config, but go by its CPU. */
static int bind_to_core(struct machine *machine, struct counter *counter, const struct pmu *core)
{
    counter->pmu = core;
    if (!type_is_generic(counter->encoding.type)) {
        counter->encoding.type = core->type;
        return probe_on_core(machine, counter, core);
    }

    struct counter typed = *counter;
    typed.encoding.config |= (uint64_t)core->type << PERF_PMU_TYPE_SHIFT;
    int rc = probe_and_adapt(&typed);
    /* x86 does heed the PMU, and would give the untyped event to its P-cores. */
    if (rc == -ENOENT && !name_starts_with(core->name, "cpu_")) {
        counter->is_spread = true;
        return probe_and_adapt(counter);
    }
    *counter = typed;
    return rc;
}

/* Returns false if the name is not known on that kind of core. */
static bool take_encoding(const struct event_def *def, const struct pmu *core,
                          struct counter *counter)
{
    VEC_FOR (instance, &def->instances) {
        if (instance->pmu == core) {
            counter->encoding = instance->encoding;
            return true;
        }
    }
    return !def->instances.count;
}

static struct reason add_hybrid_parts(struct machine *machine, const struct plan_options *options,
                                      struct planned_event *event, const struct counter *counter)
{
    const struct pmu *unnamed = NULL;
    const struct pmu *refusing = NULL;
    int failure = -ENOENT;

    VEC_FOR (core, pmu_cores(machine)) {
        struct counter part = *counter;
        int rc;

        if (event->def.pmu && event->def.pmu != *core)
            continue;
        if (!take_encoding(&event->def, *core, &part)) {
            unnamed = *core;
        } else if ((rc = bind_to_core(machine, &part, *core)) < 0) {
            failure = rc;
            refusing = *core;
        } else {
            add_part(machine, event, part);
        }
    }
    if (!event->parts.count)
        return diagnose_open(machine, counter, failure, false);
    if (refusing || unnamed)
        event->missing = diagnose_missing_core(machine, refusing ? refusing : unnamed,
                                               event->parts.items[0]->pmu, counter->name);
    /* A set in the library gives sums, with no way to say where the program ran. */
    return refusing || options->is_in_library ? event->missing : NO_REASON;
}

static struct reason add_one_part(struct machine *machine, const struct plan_options *options,
                                  struct planned_event *event, struct counter counter)
{
    int rc = 0;

    /* Opening a software event twice patches kernel code twice, which a launch would feel. */
    if (event_is_on_cores(&event->def) && pmu_cores(machine)->count)
        rc = probe_on_core(machine, &counter, pmu_cores(machine)->items[0]);
    else if (counter.source == SOURCE_HARDWARE || options->probes_all)
        rc = probe_and_adapt(&counter);
    if (rc < 0)
        return diagnose_open(machine, &counter, rc, counter_is_cpu_wide(&counter));
    add_part(machine, event, counter);
    return NO_REASON;
}

/* Adds a part for each unit of a PMU that has several, such as the memory controllers. */
static struct reason add_unit_parts(struct machine *machine, const struct plan_options *options,
                                    struct planned_event *event, struct counter counter)
{
    struct reason reason = NO_REASON;

    for (size_t i = 0; i < event->def.instances.count && !reason.cause; i++) {
        counter.encoding = event->def.instances.items[i].encoding;
        if (counter.pmu)
            counter.pmu = event->def.instances.items[i].pmu;
        reason = add_one_part(machine, options, event, counter);
    }
    return reason;
}

static struct reason add_parts(struct machine *machine, const struct plan_options *options,
                               struct planned_event *event)
{
    const struct event_def *def = &event->def;

    if (def->reason.cause)
        return def->reason;
    if (def->pmu && def->pmu->is_offline)
        return reason_of(
            arena_printf(machine->arena, "no CPU of the kind %s is online", def->pmu->name),
            "name the event without its PMU");
    if (event_is_on_cores(def) && (!def->has_encoding || !probe_has_pmu(machine)))
        return diagnose_no_pmu(machine);

    struct counter counter = counter_of(machine, def);
    struct reason reason = cpu_encode(machine, def, &counter.encoding);
    if (!reason.cause)
        reason = foresee(machine, def, &counter);
    if (reason.cause)
        return reason;

    if (counter.is_narrowed)
        event->note = reason_text(machine->arena, diagnose_access(machine));
    if (counter_is_cpu_wide(&counter))
        event->note = "its PMU is shared, and counts the work of the whole machine";
    if (event_is_on_cores(def) && pmu_is_hybrid(machine))
        return add_hybrid_parts(machine, options, event, &counter);
    if (def->instances.count > 1)
        return add_unit_parts(machine, options, event, counter);
    return add_one_part(machine, options, event, counter);
}

static void add_rusage_part(struct machine *machine, struct planned_event *event)
{
    add_part(machine, event,
             (struct counter){.name = event->def.name,
                              .builtin = event->def.builtin,
                              .encoding = event->def.encoding,
                              .source = SOURCE_RUSAGE});
}

/* max-rss, user_time and system_time have no counter. */
static void plan_resource(struct machine *machine, const struct plan_options *options,
                          struct planned_event *event)
{
    if (options->has_rusage && !options->is_in_library)
        add_rusage_part(machine, event);
    else
        event->reason = reason_of("the kernel tells it only of a whole command, as that ends",
                                  "launch the command, without -D or --no-inherit");
}

static bool may_rusage_stand_in(struct machine *machine, const struct plan_options *options,
                                bool is_default, const struct event_def *def)
{
    struct exclusions excludes = exclusions_of(def->modifiers);

    if (!options->has_rusage || !def->builtin || !def->builtin->usage || excludes.host)
        return false;
    if (machine_access(machine) != ACCESS_NONE)
        return def->builtin->is_kernel_only;
    /* The paranoid level answers EACCES, and is easily changed. A container's filter is not. */
    return is_default || (machine->access_errno != EACCES && !options->is_in_library &&
                          (def->is_any_mode || !(excludes.user || excludes.kernel)));
}

void planned_event_for_kernel(struct machine *machine, const struct plan_options *options,
                              bool is_default, struct planned_event *event)
{
    if (event_is_resource(event->def.builtin)) {
        plan_resource(machine, options, event);
        return;
    }
    event->reason = add_parts(machine, options, event);
    if (!event->reason.cause)
        return;
    event->parts.count = 0;
    if (!may_rusage_stand_in(machine, options, is_default, &event->def))
        return;
    event->note = reason_text(machine->arena, event->reason);
    event->reason = NO_REASON;
    add_rusage_part(machine, event);
}

static struct reason why_not_from_within(enum sim_quantity quantity)
{
    if (quantity == SIM_LEAKED_BYTES)
        return reason_of("what is never freed is known only when the program ends",
                         "count it for the whole command, or with --inside");
    if (SIM_BIT(quantity) & SIM_HEAP_BITS && simulator_ask(SIM_WATCH, 0, 0) &&
        !simulator_ask(SIM_KNOWS_HEAP, 0, 0))
        return reason_of("the simulator has not followed the heap from the start",
                         "launch the program with 'hwcount -e sim-allocations'");
    return NO_REASON;
}

void planned_event_for_simulator(struct machine *machine, const struct plan_options *options,
                                 struct planned_event *event)
{
    const struct db_event *quantity = event->def.builtin;
    bool is_time = quantity->config >= SIM_CYCLES_CORE && quantity->config <= SIM_CYCLES_KERNEL;
    bool is_user_only = exclusions_of(event->def.modifiers).kernel;

    if (options->is_in_library)
        event->reason = why_not_from_within(quantity->config);
    if (event->reason.cause)
        return;
    add_part(machine, event,
             (struct counter){.name = event->def.name,
                              .builtin = quantity,
                              .encoding.config = quantity->config,
                              .excludes.kernel = is_time && is_user_only,
                              .source = sim_class_of(quantity->config) == SIM_BY_MODEL
                                            ? SOURCE_MODELLED
                                            : SOURCE_SIMULATED,
                              .scope = is_time && !is_user_only ? SCOPE_ALL : SCOPE_USER});
}
