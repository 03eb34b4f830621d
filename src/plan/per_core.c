#include "plan/per_core.h"

#include <string.h>

#include "plan/diagnose.h"

static void add_operands(struct arena *arena, struct expression *whole,
                         const struct expression *part)
{
    VEC_FOR (event, &part->operands)
        VEC_ADD(arena, &whole->operands, *event);
}

static void add_core(struct arena *arena, struct expression *whole,
                     const struct core_expression *each, bool is_weighted)
{
    const struct expression *value = &each->value;

    add_operands(arena, whole, value);
    add_operands(arena, whole, &each->weight);
    VEC_FOR (note, &value->notes)
        strings_intern(arena, &whole->notes, *note);
    if (value->match > whole->match)
        whole->match = value->match;
    whole->is_equivalent |= value->is_equivalent;
    whole->dimension = value->dimension;
    if (is_weighted)
        whole->formula = arena_join(arena, whole->formula, "; ",
                                    arena_join(arena, each->core->name, ": ", value->formula));
    else
        whole->formula = arena_join(arena, whole->formula, " + ", value->formula);
    if (!whole->via || !value->via || strcmp(whole->via, value->via) == 0)
        whole->via = value->via;
    else
        whole->via = whole->formula;
}

/* Where each core counts one event, the whole is one event too, and so can be sampled. */
static bool merge_events(struct arena *arena, const core_expression_vec *cores,
                         struct reason missing, struct expression *whole)
{
    VEC_FOR (each, cores)
        if (!each->value.reason.cause && !expression_single(&each->value))
            return false;

    struct planned_event *merged = ARENA_NEW(arena, struct planned_event);
    if (!merged)
        return false;
    *merged = (struct planned_event){.def = whole->operands.items[0]->def, .missing = missing};
    merged->def.pmu = NULL;
    VEC_FOR (event, &whole->operands)
        VEC_FOR (counter, &(*event)->parts)
            VEC_ADD(arena, &merged->parts, *counter);
    whole->operands.items[0] = merged;
    whole->operands.count = 1;
    whole->root = (struct expression_node){.kind = FORMULA_EVENT, .event = merged};
    return true;
}

int per_core_join(struct planner *planner, const struct event_def *def, core_expression_vec cores,
                  struct expression *whole)
{
    struct arena *arena = planner->machine->arena;
    struct per_core *joined = ARENA_NEW(arena, struct per_core);
    const struct core_expression *lacking = NULL;

    if (!joined)
        return ERROR_NO_MEMORY(planner->error);
    *joined = (struct per_core){.cores = cores, .is_weighted = def->builtin->is_node};
    *whole = (struct expression){.root = {.kind = FORMULA_PER_CORE, .per_core = joined},
                                 .unit = def->unit};
    VEC_FOR (each, &cores) {
        if (each->value.reason.cause)
            lacking = each;
        else
            add_core(arena, whole, each, joined->is_weighted);
    }
    if (arena->failed)
        return ERROR_NO_MEMORY(planner->error);
    if (lacking && !whole->operands.count) {
        *whole = lacking->value;
        return 0;
    }

    struct reason missing = NO_REASON;
    if (lacking)
        missing = diagnose_missing_core(planner->machine, lacking->core,
                                        whole->operands.items[0]->parts.items[0]->pmu, NULL);
    if (!joined->is_weighted)
        merge_events(arena, &cores, missing, whole);
    joined->missing = missing;
    if (planner->options->is_in_library)
        whole->reason = missing;
    return 0;
}
