/* Tracepoints, written as subsystem:name. */
#include <fnmatch.h>
#include <string.h>

#include "event/resolve.h"
#include "event/resolver.h"
#include "sys/tracefs.h"

#define WILDCARDS "*?[]"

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
        error_hint(error, "'hwcount list %s:' shows those that it has", spec->name.text);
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

static bool matches(struct arena *arena, const char *pattern, const char *name)
{
    return fnmatch(name_folded(arena, pattern), name_folded(arena, name), 0) == 0;
}

/* Returns the spec with one tracepoint in the place of its pattern. */
static struct spec spec_for(struct arena *arena, const struct spec *pattern, const char *subsystem,
                            const char *name)
{
    struct word field = pattern->fields.items[0];
    const char *rest =
        pattern->whole.text + (field.offset - pattern->whole.offset) + strlen(field.text);
    struct spec spec = *pattern;

    spec.whole.text = arena_printf(arena, "%s:%s%s", subsystem, name, rest);
    spec.whole = word_of(spec.whole.text);
    spec.name.text = subsystem;
    spec.fields = (word_vec){0};
    field.text = name;
    VEC_ADD(arena, &spec.fields, field);
    for (size_t i = 1; i < pattern->fields.count; i++)
        VEC_ADD(arena, &spec.fields, pattern->fields.items[i]);
    return spec;
}

void event_expand_pattern(struct machine *machine, const struct spec *spec, struct spec_list *list)
{
    struct arena *arena = machine->arena;
    const string_vec *subsystems;
    const string_vec *names;

    if (spec->shape != SHAPE_NAME || !spec->fields.count || !strpbrk(spec->whole.text, WILDCARDS) ||
        tracefs_names(machine, NULL, &subsystems) < 0)
        return;
    VEC_FOR (subsystem, subsystems) {
        /* ftrace's are formats of its own records, not events that can be counted. */
        if (!matches(arena, spec->name.text, *subsystem) || strcmp(*subsystem, "ftrace") == 0 ||
            tracefs_names(machine, *subsystem, &names) < 0)
            continue;
        VEC_FOR (name, names)
            if (matches(arena, spec->fields.items[0].text, *name))
                VEC_ADD(arena, &list->specs, spec_for(arena, spec, *subsystem, *name));
    }
}

int resolve_hidden_tracepoint(struct machine *machine, const struct spec *spec,
                              struct event_def *def, struct error *error)
{
    const char *subsystem = spec->name.text;
    const string_vec *names;

    if (spec->fields.count != 1 || !text_made_of(subsystem, TEXT_IDENTIFIER WILDCARDS) ||
        !text_made_of(spec->fields.items[0].text, TEXT_IDENTIFIER WILDCARDS) ||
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
