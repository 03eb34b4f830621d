#include "plan/event_constraints.h"

static bool satisfies(const struct db_need *need, uint64_t config)
{
    return need->value ? (config & need->field) == need->value : (config & need->field) != 0;
}

static bool is_kin(const struct db_event *a, const struct db_event *b)
{
    return a && b && a->layout != DB_NONE && a->layout == b->layout;
}

bool constraints_needs_companion(const struct counter *counter, const struct counter *other)
{
    if (is_kin(counter->builtin, other->builtin))
        DB_FOR (need, db_needs, counter->builtin->needs)
            if (!need->own && satisfies(need, other->encoding.config))
                return true;
    return false;
}

static bool is_met(const struct plan *plan, const struct event_def *def, const struct db_need *need)
{
    if (def->encoding.config & need->unless)
        return true;
    if (need->own)
        return satisfies(need, def->encoding.config);
    VEC_FOR (other, &plan->outputs)
        if (is_kin(def->builtin, other->def.builtin) && satisfies(need, other->def.encoding.config))
            return true;
    return false;
}

void constraints_warn(struct arena *arena, struct plan *plan)
{
    VEC_FOR (output, &plan->outputs) {
        if (!output->def.builtin)
            continue;
        DB_FOR (need, db_needs, output->def.builtin->needs)
            if (!is_met(plan, &output->def, need))
                strings_intern(arena, &plan->warnings,
                               arena_join(arena, output->def.name, " ", db_string(need->message)));
    }
}

int constraints_check_modes(const struct plan *plan, struct error *error)
{
    const struct output *moded = NULL;

    VEC_FOR (output, &plan->outputs) {
        const struct db_event *event = output->def.builtin;

        if (!event || !event->mode)
            continue;
        if (moded && is_kin(event, moded->def.builtin) && event->mode != moded->def.builtin->mode) {
            int rc = ERROR_AT(error, output->spec->whole,
                              "'%s' is %s and '%s' is %s, and the two kinds cannot be mixed",
                              output->def.name, db_string(event->mode), moded->def.name,
                              db_string(moded->def.builtin->mode));

            error_hint(error, "count each kind in a run of its own");
            return rc;
        }
        moded = output;
    }
    return 0;
}
