/* subsystem:name */
#include <string.h>

#include "event/resolvers.h"
#include "sys/kernel.h"
#include "sys/tracefs.h"

static void start_def(struct machine *machine, struct event_def *def, const char *subsystem,
                      const char *name)
{
    def->name = arena_printf(machine->arena, "%s:%s", subsystem, name);
    def->family = "tracepoint";
    def->description = "A tracepoint in the kernel";
    def->encoding.type = PERF_TYPE_TRACEPOINT;
    /* Only these fire with the program's own registers, so that user mode sees them all. */
    def->is_any_mode = strcmp(subsystem, "syscalls") == 0;
    def->is_kernel_only = !def->is_any_mode;
}

static int unknown_tracepoint(const struct spec *spec, const string_vec *names, struct error *error)
{
    struct word name = spec->fields.items[0];
    struct suggestions near = {.typed = name.text};
    int rc =
        ERROR_AT(error, name, "subsystem '%s' has no tracepoint '%s'", spec->name.text, name.text);

    VEC_FOR (each, names)
        suggest_consider(&near, *each);
    if (!suggest_hint(&near, error))
        error_hint(error, "name each one in full; 'hwcount list %s:' shows them", spec->name.text);
    return rc;
}

int resolve_tracepoint(struct machine *machine, const struct spec *spec, struct event_def *def,
                       struct error *error)
{
    const string_vec *names;

    if (!spec->fields.count || tracefs_names(machine, NULL, &names) < 0)
        return NOT_MINE;

    const char *subsystem = name_find(names, spec->name.text);
    if (!subsystem)
        return NOT_MINE;

    const char *name = spec->fields.items[0].text;
    long id = tracefs_names(machine, subsystem, &names);
    if (id == 0) {
        name = name_find(names, name);
        if (!name)
            return unknown_tracepoint(spec, names, error);
        id = tracefs_id(machine, subsystem, name);
    }
    start_def(machine, def, subsystem, name);
    def->has_encoding = id >= 0;
    def->encoding.config = id >= 0 ? (uint64_t)id : 0;
    if (id < 0)
        def->reason = tracefs_advice(machine, (int)id);
    return refuse_extras(spec, 1, error);
}

int resolve_hidden_tracepoint(struct machine *machine, const struct spec *spec,
                              struct event_def *def, struct error *error)
{
    const char *subsystem = spec->name.text;
    const string_vec *names;

    if (spec->fields.count != 1 || !text_made_of(subsystem, TEXT_IDENTIFIER) ||
        !text_made_of(spec->fields.items[0].text, TEXT_IDENTIFIER) ||
        !strpbrk(subsystem, TEXT_LOWER))
        return NOT_MINE;
    DB_FOR (family, db_families, db_all_families)
        if (name_starts_with(subsystem,
                             arena_printf(machine->arena, "%s-", db_string(family->name))))
            return NOT_MINE;

    int rc = tracefs_names(machine, NULL, &names);
    if (rc == 0)
        return NOT_MINE;
    start_def(machine, def, subsystem, spec->fields.items[0].text);
    def->reason = tracefs_advice(machine, rc);
    return refuse_extras(spec, 1, error);
}
