#include "plan/simulate.h"

#include "sys/simulator.h"

static bool should_simulate(const struct planner *planner, const struct plan *plan,
                            const struct expression *simulated)
{
    bool has_answer = false;

    if (planner->options->simulate != SIMULATE_AUTO)
        return planner->options->simulate != SIMULATE_NEVER;
    for (size_t i = 0; i < plan->outputs.count; i++) {
        if (!plan->outputs.items[i].expression.cause)
            return false;
        has_answer |= !simulated[i].cause;
    }
    return has_answer && !planner->request->is_default;
}

static void add_cause(struct arena *arena, struct expression *expression, const char *more)
{
    expression->cause = arena_join(arena, expression->cause, ". ", more);
}

static void choose(const struct planner *planner, struct expression *native,
                   const struct expression *simulated)
{
    struct arena *arena = planner->machine->arena;

    if (!simulated->cause) {
        const char *why = native->cause;

        *native = *simulated;
        if (why && planner->options->explains)
            VEC_ADD(arena, &native->notes, arena_printf(arena, "not counted natively: %s", why));
    } else if (native->cause && native->missing && simulated->missing &&
               !name_equal(native->missing, simulated->missing)) {
        native->cause =
            arena_printf(arena,
                         "the simulator cannot count it, and simulated and measured values never "
                         "mix in one formula. Nor can %s be counted natively: %s",
                         native->missing, native->cause);
        native->missing = simulated->missing;
    } else if (native->cause) {
        add_cause(arena, native, "Nor can the simulator count it");
    } else if (!planner->options->in_passes) {
        *native = (struct expression){
            .unit = native->unit,
            .cause = planner->options->simulate == SIMULATE_INSIDE
                         ? "in the simulator it would describe the simulator; run the program "
                           "without --simulate"
                         : "in a simulated run it would describe the simulator; add --passes to "
                           "count it in a native run too"};
    }
}

void simulate_choose(const struct planner *planner, struct plan *plan,
                     const struct expression *simulated)
{
    struct arena *arena = planner->machine->arena;
    enum simulate mode = planner->options->simulate;
    bool has_simulator = planner->options->is_in_library || simulator_find(arena);
    bool simulates = has_simulator && should_simulate(planner, plan, simulated);

    for (size_t i = 0; i < plan->outputs.count; i++) {
        struct expression *native = &plan->outputs.items[i].expression;

        if (simulates)
            choose(planner, native, &simulated[i]);
        else if (mode == SIMULATE_ALWAYS)
            *native = (struct expression){.cause = simulator_advice(), .unit = native->unit};
        else if (native->cause && !simulated[i].cause)
            add_cause(arena, native,
                      has_simulator ? "Or launch the program with 'hwcount --simulate'"
                                    : arena_printf(arena, "It could be simulated, but %s",
                                                   simulator_advice()));
    }
}

uint64_t simulate_quantities(const struct plan *plan)
{
    uint64_t quantities = 0;

    VEC_FOR (counter, &plan->counters)
        if (source_is_simulator((*counter)->source))
            quantities |= SIM_BIT((*counter)->encoding.config);
    return quantities;
}
