#include "run/record.h"

#include <stdlib.h>

#include "result/evaluate.h"
#include "result/profile_parts.h"
#include "run/scripts.h"
#include "symbols/jit.h"

static enum outcome collect(struct runner *runner, struct recording *r, struct error *error)
{
    static __typeof__(sampler_collector_new) *const constructors[PASS_KINDS] = {
        [PASS_KERNEL] = sampler_collector_new, [PASS_SIMULATOR] = simulator_profile_collector_new};
    struct collector *collector = constructors[plan_pass_kind(r->plan, 0)](r, error);
    struct session session;

    if (!collector)
        return OUTCOME_ERROR;

    enum outcome outcome = session_open(&session, runner, r->arena, r->run, collector, error);
    /* The command has its copy of the environment by now; elfutils looks at ours. */
    if (!r->options->may_download)
        unsetenv("DEBUGINFOD_URLS");
    if (outcome == OUTCOME_COUNTED && r->profile->event.reason.cause)
        outcome = OUTCOME_REFUSED;
    if (outcome == OUTCOME_COUNTED)
        outcome = session_run(&session, &r->profile->run, error);
    session_close(&session);
    return outcome;
}

/* The map of a process that was attached to is that process's own, and stays. */
static void remove_maps(const struct recording *r)
{
    scripts_remove_maps(r->journal, r->began);
    VEC_FOR (binary, &r->stacks.spaces.binaries)
        if ((*binary)->jit && !run_attaches(r->run))
            scripts_remove_map((*binary)->jit->own_pid, r->began);
}

enum outcome record(struct runner *runner, const struct plan *plan, const struct run_options *run,
                    const struct record_options *options, struct profile *profile,
                    struct error *error)
{
    struct arena *arena = runner->machine->arena;
    struct recording r = {runner->machine, arena, plan, run, options, .profile = profile};

    *profile = (struct profile){.event = evaluate_prospect(&plan->outputs.items[0], NULL),
                                .run = run_info_of(arena, run, plan),
                                .call_graph = options->call_graph};
    for (size_t i = 1; i < plan->outputs.count && !profile->event.reason.cause; i++) {
        struct value event = evaluate_prospect(&plan->outputs.items[i], NULL);

        if (event.reason.cause)
            profile->event = event;
        VEC_ADD(arena, &profile->other_events, (struct other_event){event});
    }
    if (profile->event.reason.cause)
        return OUTCOME_REFUSED;
    if (arena->failed)
        return outcome_of(ERROR_NO_MEMORY(error));
    if (options->call_graph && source_is_simulator(profile->event.source))
        profile->call_graph = CALLS_EXACT;
    clock_gettime(CLOCK_REALTIME, &r.began);
    /* A file's times lag the clock by a tick. */
    address_spaces_open(&r.stacks.spaces, arena, run_attaches(run) ? 0 : r.began.tv_sec - 1);

    enum outcome outcome = collect(runner, &r, error);
    if (outcome == OUTCOME_COUNTED)
        profile_symbolize(
            profile, &r.stacks,
            (struct symbolizer_options){options->skips_debug_data || run->names_scripts,
                                        r.stack_size, run->names_scripts});
    if (outcome == OUTCOME_COUNTED && !arena->failed && options->is_by_data)
        profile_add_data_rows(arena, profile, &r.touches);
    if (run->names_scripts)
        remove_maps(&r);
    if (outcome == OUTCOME_COUNTED && !arena->failed)
        profile_mark_idle_threads(profile, r.length_ns);
    stacks_close(&r.stacks);
    return outcome != OUTCOME_ERROR && arena->failed ? outcome_of(ERROR_NO_MEMORY(error)) : outcome;
}
