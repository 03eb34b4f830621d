/* The order in which a name without slashes is looked for. hwcount-events(7) documents it. */
#include "event/resolver.h"

int resolve_name(struct machine *machine, const struct spec *spec, struct event_def *def,
                 struct error *error)
{
    static resolver *const resolvers[] = {
        resolve_builtin,      resolve_raw,          resolve_tracepoint,
        resolve_core_alias,   resolve_named_vendor, resolve_native,
        resolve_own_encoding, resolve_any_alias,    resolve_cached_vendor};
    int rc = NOT_MINE;

    if (spec->shape == SHAPE_BREAKPOINT)
        return resolve_breakpoint(machine, spec, def, error);
    if (spec->shape == SHAPE_CALL)
        return resolve_call(machine, spec, def, error);
    if (spec->shape == SHAPE_NATIVE)
        return resolve_native(machine, spec, def, error);
    for (size_t i = 0; i < ARRAY_SIZE(resolvers) && rc == NOT_MINE; i++)
        rc = resolvers[i](machine, spec, def, error);
    return rc;
}
