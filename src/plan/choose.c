#include "plan/choose.h"

#include "event/cpus.h"
#include "plan/diagnose.h"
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
    DB_FOR (cpu, db_cpus, db_all_cpus) {
        if (!(row->cpus >> (cpu - db_cpus) & 1))
            continue;
        /* Without a PMU, loading libpfm4 would only find another way to fail. */
        if (cpu->is_libpfm && !planner->options->explains && !probe_has_pmu(planner->machine))
            continue;
        if (cpu_is_here(planner->machine, cpu))
            return true;
    }
    return !row->cpus;
}

static struct reason why_no_formula(struct planner *planner, const struct event_def *def)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_portable_formula = false;

    if (planner->simulates)
        return NOT_SIMULATED;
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

int expression_of_event(struct planner *planner, const struct event_def *def,
                        struct expression *expression)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_tried = false;

    if (planner->simulates && (!def->builtin || exclusions_of(def->modifiers).user)) {
        expression->reason = NOT_SIMULATED;
        return 0;
    }
    if (planner->simulates ? def->builtin->is_quantity
                           : !def->builtin || (db_layout_of(def->builtin) && !home))
        return expression_of_counter(planner, def, expression);
    if (!planner->simulates && home && cpu_is_here(planner->machine, home)) {
        const struct db_formula *row = def->masks || def->reason.cause ? NULL : own_formula(def);

        if (row && row->config != def->encoding.config) {
            expression->reason = reason_of(
                "it is computed from several counters, so a qualifier would change its meaning",
                "name one of them by its mask");
            return 0;
        }
        return row ? expression_of_formula(planner, def, row, expression)
                   : expression_of_counter(planner, def, expression);
    }

    /* The first that can be counted; failing that, the first, for its cause. */
    DB_FOR (row, db_formulas, def->builtin->formulas) {
        struct expression tried;

        if (!formula_is_for_event(def, row) || !formula_is_for_machine(planner, row))
            continue;
        int rc = expression_of_formula(planner, def, row, &tried);
        if (!has_tried || !tried.reason.cause)
            *expression = tried;
        if (rc < 0 || !tried.reason.cause)
            return rc;
        has_tried = true;
    }
    if (!has_tried)
        *expression =
            (struct expression){.reason = why_no_formula(planner, def), .unit = def->unit};
    else if (def->reason.cause)
        *expression = (struct expression){
            .reason = why_no_equivalent(planner->machine->arena, def, expression)};
    return 0;
}
