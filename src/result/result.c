#include "result/result.h"

const char *value_reason(struct arena *arena, const struct value *value)
{
    if (value->missing)
        return arena_printf(arena, "needs %s: %s", value->missing, value->cause);
    return value->cause;
}

const char *value_objection(struct arena *arena, const struct value *value)
{
    if (value->cause)
        return value_reason(arena, value);
    if (value->is_substitute && value->via)
        return arena_printf(arena, "only a substitute can be counted here: %s (%s)", value->via,
                            match_name(value->match));
    if (value->is_substitute)
        return arena_printf(arena, "only rusage can tell here: %s", value->notes.items[0]);
    if (value->is_narrowed)
        return "only user mode can be counted here; add :u to ask for just that";
    return NULL;
}

const char *status_name(enum status status)
{
    return (const char *[]){"counted", "scaled", "unavailable"}[status];
}

const char *source_name(enum source source)
{
    return (const char *[]){
        NULL, "rusage", "software", "hardware", "simulated", "modelled"}[source];
}

const char *scope_name(enum scope scope)
{
    return (const char *[]){NULL, "user", "kernel", "all"}[scope];
}

const char *match_name(enum match match)
{
    return (const char *[]){NULL, "exact", "approximate"}[match];
}
