#include "result/core_time.h"

#include "result/scale.h"

/* A command such as taskset starts on any core, and has moved long before this share of the run. */
#define MAX_IGNORED_SHARE 0.01

static bool holds_core(const pmu_vec *cores, const struct pmu *core)
{
    VEC_FOR (each, cores)
        if (*each == core)
            return true;
    return false;
}

static bool holds_all_cores(const struct plan *plan, const pmu_vec *cores)
{
    VEC_FOR (clock, &plan->core_clocks)
        if (!holds_core(cores, (*clock)->pmu))
            return false;
    return true;
}

struct core_time core_time_on(const struct window *window, const pmu_vec *cores,
                              const struct value *value)
{
    const struct evaluation *e = window->evaluation;
    struct core_time time = {0};

    VEC_FOR (clock, &e->plan->core_clocks) {
        struct reading sum = scale_counter(e->readings, *clock, window->first, window->end).sum;

        if (value->pass && (*clock)->group->pass + 1 != value->pass)
            continue;
        if (e->readings->reasons[(*clock)->index].cause)
            return (struct core_time){0};
        time.is_known |= sum.is_present;
        if (holds_core(cores, (*clock)->pmu))
            time.inside += sum.running;
        else
            time.outside += sum.running;
    }
    return time;
}

static double share_outside(struct core_time time)
{
    return (double)time.outside / ((double)time.inside + (double)time.outside);
}

static const char *names_of(struct arena *arena, const pmu_vec *cores)
{
    const char *names = NULL;

    VEC_FOR (core, cores)
        names = arena_join(arena, names, " and ", (*core)->name);
    return names;
}

void core_time_check_total(const struct window *window, const pmu_vec *cores, struct reason reason,
                           struct value *value)
{
    struct arena *arena = window->evaluation->arena;
    struct core_time time = core_time_on(window, cores, value);

    if (time.is_known && !time.outside)
        return;
    if (!time.is_known || share_outside(time) > MAX_IGNORED_SHARE) {
        value_refuse(value, reason);
        return;
    }
    value->match = MATCH_APPROXIMATE;
    value->is_substitute = true;
    if (!value->via)
        value->via = names_of(arena, cores);
    value_add_note(arena, value,
                   arena_printf(arena, "it leaves out under 1%% of the run, which was not on %s",
                                names_of(arena, cores)));
}

void core_time_describe(const struct window *window, const struct expression *expression,
                        struct value *value)
{
    const struct evaluation *e = window->evaluation;
    pmu_vec cores = {0};

    if (!e->plan->core_clocks.count)
        return;
    VEC_FOR (event, &expression->operands) {
        const struct pmu *core = (*event)->def.pmu;

        if ((*event)->is_of_one_core && !holds_core(&cores, core))
            VEC_ADD(e->arena, &cores, core);
    }
    if (!cores.count || holds_all_cores(e->plan, &cores))
        return;

    const char *names = names_of(e->arena, &cores);
    struct core_time time = core_time_on(window, &cores, value);
    if (!time.is_known) {
        value_add_note(e->arena, value,
                       arena_printf(e->arena, "it covers only the time on %s", names));
    } else if (time.outside && !time.inside) {
        /* This is the cause of whatever else went wrong, such as a division by zero. */
        value->reason = NO_REASON;
        value_refuse(value,
                     reason_of(arena_printf(e->arena, "the program never ran on %s", names),
                               "move it there with taskset, or name the event without its PMU"));
    } else if (time.outside) {
        value_add_note(e->arena, value,
                       arena_printf(e->arena, "it covers only the %.4g%% of the run that was on %s",
                                    (double)(uint64_t)(1000 * (1 - share_outside(time))) / 10,
                                    names));
    }
}
