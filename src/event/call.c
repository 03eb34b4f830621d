/* Entries to a function, written as call:[LIBRARY:]FUNCTION. */
#include "event/resolver.h"

int resolve_call(struct machine *machine, const struct spec *spec, struct event_def *def,
                 struct error *error)
{
    const word_vec *fields = &spec->fields;
    int rc = refuse_extras(spec, 2, error);

    if (rc < 0) {
        error_hint(error, "write call:FUNCTION or call:LIBRARY:FUNCTION; a * stands for any text");
        return rc;
    }
    def->call = (struct call_target){.library = fields->count == 2 ? fields->items[0].text : NULL,
                                     .function = fields->items[fields->count - 1].text};
    def->name = arena_join(machine->arena, "call", ":",
                           arena_join(machine->arena, def->call.library, ":", def->call.function));
    def->family = "call";
    def->description = "Entries to a function, counted by a uprobe or in the simulator";
    return 0;
}
