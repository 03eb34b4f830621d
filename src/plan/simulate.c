#include "plan/simulate.h"

#include "plan/topdown.h"
#include "sys/simulator.h"

static enum simulate mode_for_purpose(const struct plan_options *options)
{
    switch (options->purpose) {
    case PURPOSE_SIMULATED_BASELINE:
    case PURPOSE_DEFAULT_BASELINE:
        return SIMULATE_ALWAYS;
    case PURPOSE_COUNT:
    case PURPOSE_PROFILE:
        return options->obstacle.option || options->simulates_only_if_asked ? SIMULATE_NEVER
                                                                            : SIMULATE_AUTO;
    default:
        return SIMULATE_NEVER;
    }
}

/* Returns the option that confines the count to a part of the run, as only the simulator can; or
 * NULL. */
static const char *confining_option(const struct plan_options *options)
{
    if (options->simulator.counts_benchmarks)
        return "--benchmarks";
    return options->simulator.inside.count ? "--inside" : NULL;
}

int simulate_settle_mode(struct plan_options *options, struct error *error)
{
    struct simulator_obstacle obstacle = options->obstacle;
    const char *confining = confining_option(options);

    if (options->simulator.inside.count > MAX_INSIDE)
        return ERROR(error, E2BIG, "--inside takes at most %d names; a * stands for many",
                     MAX_INSIDE);
    if (confining && options->simulate == SIMULATE_NEVER)
        obstacle = (struct simulator_obstacle){"--simulate=never", "it needs the simulator"};
    if (confining && options->in_passes)
        obstacle = (struct simulator_obstacle){
            "--passes", "a native run would count the whole program; use --regions for that"};
    if (options->is_in_library)
        options->simulate = simulator_ask(SIM_WATCH, 0, 0) ? SIMULATE_INSIDE : SIMULATE_NEVER;
    else if (confining)
        options->simulate = SIMULATE_ALWAYS;
    else if (options->simulate == SIMULATE_AUTO)
        options->simulate = mode_for_purpose(options);
    if (options->simulate == SIMULATE_ALWAYS && obstacle.option)
        return ERROR(error, EINVAL, "%s cannot go with %s: %s",
                     confining ? confining : "--simulate", obstacle.option, obstacle.why);
    return 0;
}

static bool should_simulate(const struct planner *planner, const struct plan *plan,
                            const struct expression *simulated)
{
    bool has_answer = false;

    if (planner->options->simulate != SIMULATE_AUTO)
        return planner->options->simulate != SIMULATE_NEVER;
    for (size_t i = 0; i < plan->outputs.count; i++) {
        const struct output *output = &plan->outputs.items[i];

        if (!output->expression.reason.cause || output_has_rate(output))
            return false;
        has_answer |= !simulated[i].reason.cause;
    }
    return has_answer && !planner->request->is_default;
}

static struct reason why_not_in_simulated_run(const struct plan_options *options)
{
    if (options->simulator.counts_benchmarks)
        return reason_of("benchmarks are counted in the simulator, which cannot count it",
                         "--no-benchmarks counts the whole command");
    if (options->simulator.inside.count)
        return reason_of("--inside needs the simulator, which cannot count it",
                         "mark the function as a region, and use --regions");
    if (options->simulate == SIMULATE_INSIDE)
        return reason_of("in the simulator it would describe the simulator",
                         "run the program without --simulate");
    return reason_of("in a simulated run it would describe the simulator",
                     "add --passes to count it in a native run too");
}

static void choose(const struct planner *planner, struct output *output,
                   const struct expression *simulated)
{
    struct expression *native = &output->expression;
    struct arena *arena = planner->machine->arena;
    struct reason why = native->reason;

    if (!simulated->reason.cause) {
        *native = *simulated;
        if (why.cause && planner->options->explains)
            VEC_ADD(arena, &native->notes,
                    arena_printf(arena, "not counted natively: %s", reason_text(arena, why)));
    } else if (output->def.builtin == db_find("sim-wait-time")) {
        native->reason = simulated->reason;
    } else if (why.operand && simulated->reason.operand &&
               !name_equal(why.operand, simulated->reason.operand)) {
        native->reason = reason_prefix(
            arena,
            arena_printf(arena,
                         "the simulator cannot count it, and simulated and measured values never "
                         "mix in one formula. Nor can %s be counted natively",
                         why.operand),
            why);
        native->reason.operand = simulated->reason.operand;
    } else if (why.cause) {
        if (output->def.builtin == db_find("cycles"))
            native->reason = reason_append(
                arena, why, "Nor can the simulator count it, but sim-cycles is an estimate");
        else if (!output_is_topdown(output))
            native->reason = reason_append(arena, why, "Nor can the simulator count it");
    } else if (!planner->options->in_passes) {
        *native = (struct expression){.unit = native->unit,
                                      .reason = why_not_in_simulated_run(planner->options)};
    }
}

/* Events that only the kernel counts need a native run beside the simulated one. */
static const char *simulator_remedy(const struct planner *planner, const struct plan *plan,
                                    const struct expression *simulated)
{
    for (size_t i = 0; i < plan->outputs.count && !planner->options->is_in_library; i++)
        if (!plan->outputs.items[i].expression.reason.cause && simulated[i].reason.cause)
            return "Or launch the program with 'hwcount --simulate --passes', which runs it both "
                   "natively and simulated";
    return "Or launch the program with 'hwcount --simulate'";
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
            choose(planner, &plan->outputs.items[i], &simulated[i]);
        else if (mode == SIMULATE_ALWAYS)
            *native = (struct expression){.reason = simulator_advice(), .unit = native->unit};
        else if (native->reason.cause && has_simulator &&
                 plan->outputs.items[i].def.builtin == db_find("cycles"))
            native->reason = reason_append(arena, native->reason,
                                           "Or count sim-cycles, the simulator's estimate");
        else if (native->reason.cause && !simulated[i].reason.cause)
            native->reason =
                reason_append(arena, native->reason,
                              has_simulator ? simulator_remedy(planner, plan, simulated)
                                            : arena_printf(arena, "It could be simulated, but %s",
                                                           reason_text(arena, simulator_advice())));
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

uint64_t simulate_quantities_of(const struct expression *expression)
{
    uint64_t quantities = 0;

    VEC_FOR (event, &expression->operands)
        VEC_FOR (counter, &(*event)->parts)
            if (source_is_simulator((*counter)->source))
                quantities |= SIM_BIT((*counter)->encoding.config);
    return quantities;
}

bool simulate_needs_only_total_time(const struct plan *plan)
{
    const uint64_t timed = SIM_BIT(SIM_CYCLES_CORE) | SIM_BIT(SIM_CYCLES_BRANCH) |
                           SIM_BIT(SIM_CYCLES_MEMORY) | SIM_BIT(SIM_MISPREDICTIONS);

    VEC_FOR (output, &plan->outputs)
        if (simulate_quantities_of(&output->expression) & timed &&
            output->def.builtin != db_find("sim-cycles"))
            return false;
    return simulate_quantities(plan) & SIM_CYCLE_MODEL_BITS;
}

void simulate_add_pass(struct arena *arena, struct plan *plan)
{
    bool has_native = false;

    VEC_FOR (counter, &plan->counters) {
        plan->is_simulated |= source_is_simulator((*counter)->source);
        has_native |= !source_is_simulator((*counter)->source);
    }
    plan->passes += plan->is_simulated && has_native;
    if (plan->simulator.cache_model && !(simulate_quantities(plan) & SIM_MISS_MODEL_BITS))
        VEC_ADD(arena, &plan->warnings,
                plan->is_simulated ? "--cache-model changes none of these events"
                                   : "--cache-model changes nothing without --simulate");
    if (plan->simulator.cpus && !plan->is_simulated)
        VEC_ADD(arena, &plan->warnings, "--simulated-cpus changes nothing without --simulate");
    if (plan->simulator.has_native_cpu && !plan->is_simulated)
        VEC_ADD(arena, &plan->warnings, "--simulated-cpu changes nothing without --simulate");
}
