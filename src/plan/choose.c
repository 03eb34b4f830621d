#include "plan/choose.h"

#include "event/cpus.h"
#include "plan/diagnose.h"
#include "plan/probe.h"

const struct db_formula *formula_of_own_masks(const struct event_def *def)
{
    DB_FOR (row, db_formulas, def->builtin->formulas)
        if (!row->is_equivalent && !row->is_simulated && db_layout_of(def->builtin))
            return row;
    return NULL;
}

bool formula_is_for_event(const struct event_def *def, const struct db_formula *row)
{
    if (db_layout_of(def->builtin) &&
        (def->reason.cause || (def->masks && formula_of_own_masks(def))))
        return false;
    return row->config == def->encoding.config;
}

bool formula_is_for_machine(struct planner *planner, const struct db_formula *row)
{
    if (planner->simulates || row->is_simulated)
        return planner->simulates && !row->cpus;
    if (row->cpus && !cpu_is_among(planner->machine, planner->core, row->cpus))
        return false;
    return row->smt == SMT_ANY || (row->smt == SMT_ON) == machine_has_smt(planner->machine);
}

/* Returns the models of core that the event has formulas for, as a set of db_cpus. */
static uint64_t models_with_formulas(const struct event_def *def)
{
    uint64_t cpus = 0;

    DB_FOR (row, db_formulas, def->builtin->formulas)
        cpus |= row->cpus;
    DB_FOR (cpu, db_cpus, db_all_cpus)
        if (!cpu->vendor)
            cpus &= ~cpu_bit(cpu);
    return cpus;
}

bool formula_exists_here(struct machine *machine, const struct event_def *def)
{
    VEC_FOR (core, pmu_cores(machine))
        if (cpu_is_among(machine, *core, models_with_formulas(def)))
            return true;
    return false;
}

bool formula_lacks_cpu(struct planner *planner, const struct event_def *def)
{
    return !planner->simulates && models_with_formulas(def) && probe_has_pmu(planner->machine) &&
           !cpu_of_core(planner->machine, planner->core);
}

struct reason formula_why_none(struct planner *planner, const struct event_def *def)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_portable_formula = false;

    if (planner->simulates)
        return NOT_SIMULATED;
    if (models_with_formulas(def) && !probe_has_pmu(planner->machine))
        return diagnose_no_pmu(planner->machine);
    if (formula_lacks_cpu(planner, def))
        return diagnose_unknown_cpu(planner->machine);
    if (def->builtin->is_common || def->builtin == db_find("tma-slots"))
        return reason_of("this CPU has no top-down events for slots",
                         "-M ipc,branch,cache shows the usual causes of stalls");
    if (def->builtin->is_node)
        return reason_of("this CPU's top-down analysis has no such node",
                         "'hwcount list --available --family topdown' shows those that it has");
    if (def->builtin->is_quantity)
        return reason_of("no CPU has a counter for it", NULL);
    if (def->reason.cause)
        return def->reason;
    DB_FOR (row, db_formulas, def->builtin->formulas) {
        has_portable_formula |= row->match && !row->is_simulated && formula_is_for_event(def, row);
        if (!home && !row->match && row->cpus)
            home = &db_cpus[__builtin_ctzll(row->cpus)];
    }
    if (has_portable_formula && !probe_has_pmu(planner->machine))
        return diagnose_no_pmu(planner->machine);
    if (home)
        return reason_of(
            arena_printf(planner->machine->arena,
                         "it is an event of the %s, and this CPU has no known equivalent",
                         db_string(home->description)),
            "'hwcount list --available' shows what can be counted here");
    return reason_of("hwcount has no formula for it on this CPU",
                     "'hwcount list --family native PATTERN' searches the CPU's own events");
}

bool formula_differs_by_core(struct planner *planner, const struct event_def *def)
{
    uint64_t models = models_with_formulas(def);

    if (!models || planner->simulates || planner->core || !pmu_is_hybrid(planner->machine))
        return false;
    VEC_FOR (core, pmu_cores(planner->machine))
        if (cpu_of_core(planner->machine, *core))
            return true;
    return false;
}
