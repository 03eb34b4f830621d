/* Raw encodings, written as in r01c4. */
#include <inttypes.h>

#include "event/resolver.h"
#include "sys/kernel.h"

int resolve_raw(struct machine *machine, const struct spec *spec, struct event_def *def,
                struct error *error)
{
    const char *name = spec->name.text;

    if (name_fold(*name) != 'r')
        return NOT_MINE;

    const char *digits = name + (name_starts_with(name, "r0x") ? 3 : 1);
    if (!text_made_of(digits, TEXT_DIGITS "abcdefABCDEF"))
        return NOT_MINE;
    if (text_to_u64(arena_printf(machine->arena, "0x%s", digits), &def->encoding.config) < 0)
        return ERROR_AT(error, spec->name, "a raw event has at most 16 hexadecimal digits");
    def->name = arena_printf(machine->arena, "r%" PRIx64, def->encoding.config);
    def->family = "raw";
    def->description = "A raw encoding, passed to this machine's CPU as it is";
    def->has_encoding = true;
    def->encoding.type = PERF_TYPE_RAW;
    return refuse_extras(spec, 0, error);
}
