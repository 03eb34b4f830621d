/* The CPUs' own events that hwcount has encodings for, in eventdb/encodings.txt. */
#include <string.h>

#include "event/cpus.h"
#include "event/resolver.h"
#include "sys/kernel.h"

int resolve_own_encoding(struct machine *machine, const struct spec *spec, struct event_def *def,
                         struct error *error)
{
    const char *name = spec_native_name(machine->arena, spec);

    DB_FOR (row, db_encodings, db_all_encodings) {
        if (!native_name_equal(name, db_string(row->name)))
            continue;

        pmu_vec cores = event_wanted_cores(machine, def);
        VEC_FOR (core, &cores) {
            if (!cpu_is_among(machine, *core, row->cpus))
                continue;
            event_add_instance(machine, def, *core,
                               (struct encoding){.type = PERF_TYPE_RAW, .config = row->config});
            def->name = db_string(row->name);
        }
    }
    if (!def->has_encoding)
        return NOT_MINE;
    def->family = "native";
    def->description = "One of this CPU's own events, from hwcount's tables";
    return refuse_extras(spec, spec->fields.count, error);
}
