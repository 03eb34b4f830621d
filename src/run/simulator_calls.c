#include "run/simulator_calls.h"

#include <string.h>
#include <sys/param.h>

#include "simulate/path_table.h"
#include "symbols/names.h"

void simulator_read_call(struct arena *arena, counted_call_vec *calls, struct code_reader *r,
                         uint32_t thread)
{
    const struct sim_call *counted = &r->entry.call;
    struct frame caller = code_reader_frame(r, counted->site.file, counted->caller);
    struct counted_call call = {.callee = r->frame, .thread = thread, .amounts = counted->amounts};

    if (!caller.binary)
        return;
    if (!(counted->site.flags & SIM_SITE_NONE))
        call.site = code_reader_site(r, caller);
    if (counted->site.flags & SIM_SITE_JUMPS) {
        if (frames_share_function(r->site, r->frame))
            call.amounts.calls = 0;
        if (frames_share_function(caller, r->frame))
            call.amounts = (struct sim_call_amounts){call.amounts.calls};
    }
    /* The simulator takes each piece of a generated function for a caller of its own. */
    if (caller.binary->kind == BINARY_JIT || r->frame.binary->kind == BINARY_JIT)
        call.amounts.outermost_from_caller = call.amounts.outermost;
    if (call.amounts.calls || call.amounts.total)
        VEC_ADD(arena, calls, call);
}

/* A function of generated code in one thread, and the place of entry that cost most. */
struct generated_function {
    uint64_t entry;
    int64_t total;
    size_t entries;
};

static struct generated_function *function_of(struct arena *arena, struct map *functions,
                                              const struct counted_call *call)
{
    const char *name =
        call->callee.binary->kind == BINARY_JIT ? frame_function(call->callee).name : NULL;

    if (!name)
        return NULL;

    const uint64_t key[] = {call->thread, map_hash(name, strlen(name))};
    return MAP_GET(arena, functions, key, struct generated_function);
}

/*
 * The simulator cannot see that one entry of such a function was reached from inside another, so a
 * sum over them could count a cost twice. The costliest entry alone is sure not to.
 */
static size_t keep_costliest_entries(struct arena *arena, counted_call_vec *calls)
{
    struct map functions = {0}, totals = {0};
    size_t count = 0;

    VEC_FOR (call, calls) {
        struct generated_function *function = function_of(arena, &functions, call);
        const uint64_t key[] = {call->thread, call->callee.offset};
        int64_t *total =
            function && call->amounts.outermost > 0 ? MAP_GET(arena, &totals, key, int64_t) : NULL;

        if (!total)
            continue;
        count += !*total && ++function->entries == 2;
        *total += call->amounts.outermost;
        if (*total > function->total)
            *function = (struct generated_function){call->callee.offset, *total, function->entries};
    }
    VEC_FOR (call, calls) {
        const struct generated_function *function = function_of(arena, &functions, call);

        if (function && function->entry != call->callee.offset)
            call->amounts = (struct sim_call_amounts){call->amounts.calls};
    }
    return count;
}

/* An event such as hits, which is a difference, can come to less than nothing. */
static uint64_t amount(int64_t cost)
{
    return (uint64_t)MAX(cost, 0);
}

size_t simulator_add_calls(struct arena *arena, struct stacks *stacks, counted_call_vec *calls)
{
    size_t count = keep_costliest_entries(arena, calls);

    VEC_FOR (call, calls) {
        const struct sim_call_amounts *of = &call->amounts;

        stacks_add_call(
            stacks, call->site, call->callee,
            (struct call_site){.thread = call->thread,
                               .calls = of->calls,
                               .total = amount(of->total),
                               .outermost = amount(of->outermost),
                               .outermost_from_caller = amount(of->outermost_from_caller),
                               .outermost_in_binary = amount(of->outermost_in_binary),
                               .innermost = amount(of->innermost)});
    }
    return count;
}
