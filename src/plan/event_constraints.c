#include "plan/event_constraints.h"

#include "event/cpus.h"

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

void constraints_check_needs(struct machine *machine, bool may_refuse, struct plan *plan)
{
    struct arena *arena = machine->arena;

    VEC_FOR (output, &plan->outputs) {
        struct event_def *def = &output->def;

        if (!def->builtin)
            continue;
        DB_FOR (need, db_needs, def->builtin->needs) {
            const char *message = db_string(need->message);

            if (is_met(plan, def, need))
                continue;
            if (may_refuse && cpu_is_among(machine, NULL, cpu_bit(cpu_of_event(def))))
                def->reason = reason_parse(arena, arena_join(arena, "it", " ", message));
            else
                strings_intern(arena, &plan->warnings, arena_join(arena, def->name, " ", message));
        }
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
