#include "run/runner.h"

#include "run/deferred_close.h"
#include "sys/pfm.h"

int runner_open(struct runner *r, struct machine *machine, char **arguments, struct error *error)
{
    *r = (struct runner){.machine = machine};
    pfm_unload();
    return signals_open(&r->signals, arguments, error);
}

static bool is_worth_keeping_open(const struct group *group)
{
    VEC_FOR (member, &group->members)
        if ((*member)->source != SOURCE_SOFTWARE ||
            (*member)->encoding.type == PERF_TYPE_BREAKPOINT)
            return false;
    return !group->pass;
}

void runner_keep_events_open(struct runner *r, const struct plan *plan)
{
    struct arena *arena = r->machine->arena;
    task_or_cpu_vec self = {0};
    struct error ignored;

    r->is_repeated = true;
    spawner_close(&r->spawner);
    spawner_open(&r->spawner, &r->signals);
    r->signals.keeps_witness = r->spawner.pid;
    if (r->idle.plan)
        return;
    r->idle_plan = *plan;
    r->idle_plan.groups = (group_vec){0};
    VEC_FOR (group, &plan->groups)
        if (is_worth_keeping_open(*group))
            VEC_ADD(arena, &r->idle_plan.groups, *group);
    r->idle = (struct open_counters){.machine = r->machine, .arena = arena, .plan = &r->idle_plan};
    VEC_ADD(arena, &self, (struct task_or_cpu){.pid = 0, .cpu = -1});
    if (counters_open(&r->idle, self, &ignored) < 0)
        counters_close(&r->idle);
}

bool runner_close(struct runner *r)
{
    bool was_interrupted = signals_were_interrupt(&r->signals, r->is_repeated);

    spawner_close(&r->spawner);

    arena_free(&r->ranges.arena);
    input_close(&r->input);
    signals_close(&r->signals);
    if (r->idle.plan)
        close_deferred(&r->idle);
    return was_interrupted;
}
