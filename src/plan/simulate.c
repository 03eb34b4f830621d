#include "plan/simulate.h"

#include "sys/simulator.h"

static bool should_simulate(const struct cook *cook, const struct plan *plan,
                            const struct recipe *simulated)
{
    bool has_answer = false;

    if (cook->options->simulate != SIMULATE_AUTO)
        return cook->options->simulate != SIMULATE_NEVER;
    for (size_t i = 0; i < plan->outputs.count; i++) {
        if (!plan->outputs.items[i].recipe.cause)
            return false;
        has_answer |= !simulated[i].cause;
    }
    return has_answer && !cook->request->is_default;
}

static void add_cause(struct arena *arena, struct recipe *recipe, const char *more)
{
    recipe->cause = arena_join(arena, recipe->cause, ". ", more);
}

static void choose(const struct cook *cook, struct recipe *native, const struct recipe *simulated)
{
    struct arena *arena = cook->machine->arena;

    if (!simulated->cause) {
        const char *why = native->cause;

        *native = *simulated;
        if (why && cook->options->explains)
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
    } else if (!cook->options->in_passes) {
        *native = (struct recipe){
            .unit = native->unit,
            .cause = cook->options->simulate == SIMULATE_INSIDE
                         ? "in the simulator it would describe the simulator; run the program "
                           "without --simulate"
                         : "in a simulated run it would describe the simulator; add --passes to "
                           "count it in a native run too"};
    }
}

void simulate_choose(const struct cook *cook, struct plan *plan, const struct recipe *simulated)
{
    struct arena *arena = cook->machine->arena;
    enum simulate mode = cook->options->simulate;
    bool has_simulator = cook->options->is_in_library || simulator_find(arena);
    bool simulates = has_simulator && should_simulate(cook, plan, simulated);

    for (size_t i = 0; i < plan->outputs.count; i++) {
        struct recipe *native = &plan->outputs.items[i].recipe;

        if (simulates)
            choose(cook, native, &simulated[i]);
        else if (mode == SIMULATE_ALWAYS)
            *native = (struct recipe){.cause = simulator_advice(), .unit = native->unit};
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
