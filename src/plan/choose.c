#include "plan/choose.h"

#include "event/cpus.h"
#include "plan/diagnose.h"
#include "plan/per_core.h"
#include "plan/probe.h"

/* An event that takes several counters has a formula over its own masks, which name the parts. */
static const struct db_formula *own_formula(const struct event_def *def)
{
    DB_FOR (row, db_formulas, def->builtin->formulas)
        if (!row->is_equivalent && !row->is_simulated && db_layout_of(def->builtin))
            return row;
    return NULL;
}

bool formula_is_for_event(const struct event_def *def, const struct db_formula *row)
{
    if (db_layout_of(def->builtin) && (def->reason.cause || (def->masks && own_formula(def))))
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

static bool is_cpu_unknown(struct planner *planner, const struct event_def *def)
{
    return !planner->simulates && models_with_formulas(def) && probe_has_pmu(planner->machine) &&
           !cpu_of_core(planner->machine, planner->core);
}

static struct reason why_no_formula(struct planner *planner, const struct event_def *def)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_portable_formula = false;

    if (planner->simulates)
        return NOT_SIMULATED;
    if (models_with_formulas(def) && !probe_has_pmu(planner->machine))
        return diagnose_no_pmu(planner->machine);
    if (is_cpu_unknown(planner, def))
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

static struct reason why_no_equivalent(struct arena *arena, const struct event_def *def,
                                       const struct expression *equivalent)
{
    const char *more = arena_printf(arena, "nor can its equivalent, %s, be counted: %s",
                                    equivalent->via, reason_text(arena, equivalent->reason));

    return reason_of(def->reason.cause, arena_join(arena, def->reason.remedy, "; ", more));
}

/* Takes the first formula that can be counted; failing that, the first, for its reason. */
static int choose_formula(struct planner *planner, const struct event_def *def,
                          struct expression *expression)
{
    struct arena *arena = planner->machine->arena;
    bool has_tried = false;

    DB_FOR (row, db_formulas, def->builtin->formulas) {
        struct expression tried;

        if (!formula_is_for_event(def, row) || !formula_is_for_machine(planner, row))
            continue;
        int rc = expression_of_formula(planner, def, row, &tried);
        if (!has_tried || !tried.reason.cause)
            *expression = tried;
        if (rc == 0 && row->match == MATCH_APPROXIMATE && !row->cpus &&
            is_cpu_unknown(planner, def))
            VEC_ADD(arena, &expression->notes, diagnose_unknown_cpu(planner->machine).cause);
        if (rc < 0 || !tried.reason.cause)
            return rc;
        has_tried = true;
    }
    if (!has_tried)
        *expression =
            (struct expression){.reason = why_no_formula(planner, def), .unit = def->unit};
    else if (def->reason.cause)
        *expression = (struct expression){.reason = why_no_equivalent(arena, def, expression)};
    return 0;
}

static int choose_for_core(struct planner *planner, const struct event_def *def,
                           struct core_expression *chosen)
{
    const struct event_def slots = {.builtin = &db_events[def->builtin->weight],
                                    .modifiers = def->modifiers};

    planner->core = chosen->core;

    int rc = choose_formula(planner, def, &chosen->value);
    if (rc == 0 && def->builtin->is_node && !chosen->value.reason.cause) {
        rc = choose_formula(planner, &slots, &chosen->weight);
        chosen->value.reason = chosen->weight.reason;
    }
    planner->core = NULL;
    return rc;
}

static int choose_for_each_core(struct planner *planner, const struct event_def *def,
                                struct expression *expression)
{
    core_expression_vec cores = {0};

    VEC_FOR (core, pmu_cores(planner->machine)) {
        struct core_expression chosen = {.core = *core};
        int rc = choose_for_core(planner, def, &chosen);

        if (rc < 0)
            return rc;
        VEC_ADD(planner->machine->arena, &cores, chosen);
    }
    return per_core_join(planner, def, cores, expression);
}

static bool differs_by_core(struct planner *planner, const struct event_def *def)
{
    uint64_t models = models_with_formulas(def);

    if (!models || planner->simulates || planner->core || !pmu_is_hybrid(planner->machine))
        return false;
    VEC_FOR (core, pmu_cores(planner->machine))
        if (cpu_of_core(planner->machine, *core))
            return true;
    return false;
}

static int expression_on_own_cpu(struct planner *planner, const struct event_def *def,
                                 struct expression *expression)
{
    const struct db_formula *row = def->masks || def->reason.cause ? NULL : own_formula(def);

    if (!row)
        return expression_of_counter(planner, def, expression);
    if (row->config == def->encoding.config)
        return expression_of_formula(planner, def, row, expression);
    expression->reason =
        reason_of("it is computed from several counters, so a qualifier would change its meaning",
                  "name one of them by its mask");
    return 0;
}

/* Which of a node's events is missing does not matter where all are. */
static struct reason why_no_topdown(struct machine *machine)
{
    return reason_append(machine->arena, diagnose_no_pmu(machine),
                         "Top-down analysis is never modelled, but 'hwcount --simulate -M "
                         "branch,cache,tlb' estimates the misses that cause most stalls");
}

int expression_of_event(struct planner *planner, const struct event_def *def,
                        struct expression *expression)
{
    const struct db_cpu *home = cpu_of_event(def);

    if (planner->simulates) {
        struct exclusions excludes = exclusions_of(def->modifiers);

        if (!def->builtin || excludes.user || excludes.host) {
            expression->reason = NOT_SIMULATED;
            return 0;
        }
        if (def->builtin->is_quantity)
            return expression_of_counter(planner, def, expression);
    } else if (!def->builtin || event_is_resource(def->builtin) ||
               (db_layout_of(def->builtin) && !home)) {
        return expression_of_counter(planner, def, expression);
    } else if (home && cpu_is_among(planner->machine, NULL, cpu_bit(home))) {
        return expression_on_own_cpu(planner, def, expression);
    }
    if (def->builtin->is_node && !planner->simulates && !probe_has_pmu(planner->machine)) {
        *expression = (struct expression){.reason = why_no_topdown(planner->machine)};
        return 0;
    }
    if (differs_by_core(planner, def))
        return choose_for_each_core(planner, def, expression);
    return choose_formula(planner, def, expression);
}
